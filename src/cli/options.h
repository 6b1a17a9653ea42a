/* The command line. One table feeds the parser and the help. */
#pragma once

#include "base/names.h"
#include "output/stream.h"
#include "tui/preferences.h"

enum exit_status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE };

enum command { COMMAND_MONITOR, COMMAND_LIST, COMMAND_HELP, COMMAND_VERSION };

struct options {
    struct arena arena;
    enum command command;
    bool batch, quiet, demo, force;
    enum format format;
    struct preferences preferences;
    bool view_is_given;
    int64_t interval;
    uint64_t count; /* 0: no end */
    struct names metrics;
    const char *record, *platform, *perf_metrics, *config;
    const char *recordings;    /* the folder for those that keys start; NULL for the current one */
    const char *metrics_place; /* the file and line, if the configuration chose them */
    double peak;
};

/* Reads the configuration too. Says on standard error why it fails. Call options_done either way.
 */
enum exit_status options_parse(struct options *options, int argc, char **argv);
/* The batch formats' view, for which the screen's own views are that of the sockets. */
enum grain options_grain(const struct options *options);
void options_done(struct options *options);
void options_help(struct text *out);
