/* The command line. One table feeds the parser and the help. */
#pragma once

#include "base/names.h"
#include "output/stream.h"

enum exit_status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE };

enum command { COMMAND_MONITOR, COMMAND_LIST, COMMAND_HELP, COMMAND_VERSION };

struct options {
    struct arena arena;
    enum command command;
    bool batch, quiet, demo, force, ascii, no_color;
    enum format format;
    enum grain grain;
    int64_t interval;
    uint64_t count; /* 0: no end */
    struct names metrics;
    const char *record, *platform, *perf_metrics, *theme;
    double peak;
};

/* Call options_done either way. */
bool options_parse(struct options *options, int argc, char **argv, struct error *error);
void options_done(struct options *options);
void options_help(struct text *out);
