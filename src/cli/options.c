#include "cli/options.h"

#include "base/quantity.h"
#include "base/user.h"
#include "cli/config.h"
#include "sample/sampler.h"

#include <getopt.h>
#include <string.h>

enum option_id {
    OPTION_DELAY,
    OPTION_COUNT,
    OPTION_METRICS,
    OPTION_BATCH,
    OPTION_FORMAT,
    OPTION_VIEW,
    OPTION_RECORD,
    OPTION_QUIET,
    OPTION_FORCE,
    OPTION_PLATFORM,
    OPTION_PERF_METRICS,
    OPTION_PEAK,
    OPTION_DEMO,
    OPTION_CONFIG,
    OPTION_THEME,
    OPTION_NO_COLOR,
    OPTION_ASCII,
    OPTION_NO_MOUSE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_END,
};

static const struct option_spec {
    char letter;
    const char *name, *argument, *help;
} specs[OPTION_END] = {
    [OPTION_DELAY] = {'d', "delay", "TIME", "interval: 0.5, 10ms, 2s (default 1 s, least 1 ms)"},
    [OPTION_COUNT] = {'n', "count", "N", "stop after N samples"},
    [OPTION_METRICS] = {'m', "metrics", "LIST", "only these metrics or groups, comma separated"},
    [OPTION_BATCH] = {'b', "batch", NULL, "print each sample instead of showing the screen"},
    [OPTION_FORMAT] = {0, "format", "FORMAT", "table (default), csv or json; implies -b"},
    [OPTION_VIEW] = {0, "view", "VIEW", "socket (default), aggregate, pmu, or a screen's"},
    [OPTION_RECORD] = {'r', "record", "FILE", "record to a new file; - is standard output"},
    [OPTION_QUIET] = {'q', "quiet", NULL, "only record"},
    [OPTION_FORCE] = {0, "force", NULL, "overwrite the recording if it exists"},
    [OPTION_PLATFORM] = {0, "platform", "NAME|FILE", "use this description, not the detected one"},
    [OPTION_PERF_METRICS] = {0, "perf-metrics", "PATH",
                             "also take metrics from perf's JSON, for -m"},
    [OPTION_PEAK] = {0, "peak", "RATE", "peak DRAM bandwidth of one socket: 460.8GB/s"},
    [OPTION_DEMO] = {0, "demo", NULL, "show a simulated two-socket Tegra410"},
    [OPTION_CONFIG] = {'c', "config", "FILE", "read and save settings here"},
    [OPTION_THEME] = {0, "theme", "NAME", "default, light, mono... (T shows each)"},
    [OPTION_NO_COLOR] = {'C', "no-color", NULL, "use no colours"},
    [OPTION_ASCII] = {'U', "ascii", NULL, "draw with ASCII characters only"},
    [OPTION_NO_MOUSE] = {'M', "no-mouse", NULL, "leave the mouse to the terminal"},
    [OPTION_HELP] = {'h', "help", NULL, "show this help"},
    [OPTION_VERSION] = {'V', "version", NULL, "show the version"},
};

static const char *const command_names[] = {"list", NULL};

enum { FIRST_LONG_CODE = 256 };

static bool parse_choice(const char *const *choices, const char *word, size_t *choice,
                         struct error *error)
{
    struct text all = {0};

    *choice = choice_find(choices, word);
    if (*choice != NOT_FOUND)
        return true;
    for (size_t i = 0; choices[i]; i++)
        text_format(&all, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    error_set(error, "'%s' is not %s", word, text_string(&all));
    text_done(&all);
    return false;
}

static bool apply_value(struct options *options, enum option_id id, const char *value,
                        struct error *error)
{
    size_t choice = 0;
    bool valid = true;

    if (!value[strspn(value, ", ")])
        return FAIL(error, "the value is empty");
    switch (id) {
    case OPTION_DELAY:
        return interval_parse(value, &options->interval, error);
    case OPTION_COUNT:
        return (parse_unsigned(value, &options->count) && options->count) ||
               FAIL(error, "'%s' is not a whole number above 0", value);
    case OPTION_METRICS:
        if (options->metrics_place)
            options->metrics = (struct names){0};
        options->metrics_place = NULL;
        names_split(&options->metrics, &options->arena, value, ",");
        break;
    case OPTION_FORMAT:
        valid = parse_choice(format_names, value, &choice, error);
        options->format = (enum format)choice;
        options->batch = true;
        break;
    case OPTION_VIEW:
        valid = parse_choice(view_names, value, &choice, error);
        options->preferences.view = (enum view_id)choice;
        options->view_is_given = true;
        break;
    case OPTION_RECORD:
        options->record = value;
        break;
    case OPTION_PLATFORM:
        options->platform = value;
        break;
    case OPTION_PERF_METRICS:
        options->perf_metrics = value;
        break;
    case OPTION_PEAK:
        return parse_bandwidth(value, &options->peak, error);
    case OPTION_THEME:
        options->preferences.theme = value;
        return theme_exists(value, user_config_path(&options->arena, "themes"), error);
    case OPTION_CONFIG:
        options->config = value;
        break;
    default:
        break;
    }
    return valid;
}

static void apply_flag(struct options *options, enum option_id id)
{
    options->batch |= id == OPTION_BATCH;
    options->quiet |= id == OPTION_QUIET;
    options->force |= id == OPTION_FORCE;
    options->demo |= id == OPTION_DEMO;
    options->preferences.no_color |= id == OPTION_NO_COLOR;
    options->preferences.mouse &= id != OPTION_NO_MOUSE;
    if (id == OPTION_ASCII)
        options->preferences.glyphs = GLYPHS_ASCII;
    if (id == OPTION_HELP || id == OPTION_VERSION)
        options->command = id == OPTION_HELP ? COMMAND_HELP : COMMAND_VERSION;
}

static enum option_id id_of(int code)
{
    enum option_id id = 0;

    while (id < OPTION_END && code != FIRST_LONG_CODE + (int)id &&
           (!code || code != specs[id].letter))
        id++;
    return id;
}

static bool reject_option(struct arena *arena, int code, const char *word, struct error *error)
{
    enum option_id id = id_of(optopt);
    struct suggestion suggestion = {.typed = arena_copy_n(arena, word, strcspn(word, "="))};

    if (id != OPTION_END && code == ':')
        return FAIL(error, "--%s needs a value: %s", specs[id].name, specs[id].help);
    if (id != OPTION_END)
        return FAIL(error, "--%s takes no value", specs[id].name);
    if (optopt)
        return FAIL(error, "unknown option '-%c'", optopt);
    for (size_t i = 0; i < OPTION_END; i++)
        suggestion_offer(&suggestion, arena_format(arena, "--%s", specs[i].name));
    return FAIL(error, "unknown option '%s'%s", suggestion.typed, suggestion_hint(&suggestion));
}

static bool parse_flags(struct options *options, int argc, char **argv, struct error *error)
{
    struct option long_options[OPTION_END + 1] = {0};
    char letters[2 * OPTION_END + 2] = ":";
    char *letter = letters + 1;

    for (int id = 0; id < OPTION_END; id++) {
        long_options[id] =
            (struct option){specs[id].name, specs[id].argument != NULL, NULL, FIRST_LONG_CODE + id};
        if (specs[id].letter)
            *letter++ = specs[id].letter;
        if (specs[id].letter && specs[id].argument)
            *letter++ = ':';
    }
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
        enum option_id id = id_of(code);

        if (id == OPTION_END)
            return reject_option(&options->arena, code, argv[optind - 1], error);
        if (!specs[id].argument)
            apply_flag(options, id);
        else if (!apply_value(options, id, optarg, error))
            return FAIL(error, "--%s: %s", specs[id].name, error->text);
    }
    return true;
}

static bool parse_command(struct options *options, int count, char **words, struct error *error)
{
    if (!count || options->command != COMMAND_MONITOR)
        return true;

    struct suggestion suggestion = {.typed = words[0]};
    size_t command = choice_find(command_names, words[0]);
    suggestion_offer_all(&suggestion, command_names);
    if (command == NOT_FOUND)
        return FAIL(error, "unknown command '%s'%s", words[0], suggestion_hint(&suggestion));
    options->command = (enum command)(COMMAND_LIST + command);
    return count == 1 || FAIL(error, "'%s' is one word too many for %s", words[1], words[0]);
}

static bool check_combination(const struct options *options, struct error *error)
{
    if (options->command == COMMAND_HELP || options->command == COMMAND_VERSION)
        return true;
    if ((options->quiet || options->force) && !options->record)
        return FAIL(error, "--%s needs --record FILE", options->quiet ? "quiet" : "force");
    if (options->command == COMMAND_LIST && options->record)
        return FAIL(error, "list has nothing to record");
    if (options->command == COMMAND_LIST && options->format == FORMAT_CSV)
        return FAIL(error, "list prints a table or json, not csv");
    return true;
}

/* The flags are read before the configuration, to find it, and again after it, to win over it. */
enum exit_status options_parse(struct options *options, int argc, char **argv)
{
    struct error error;

    *options =
        (struct options){.interval = SECOND, .preferences = {.theme = "default", .mouse = true}};
    if (!parse_flags(options, argc, argv, &error) ||
        !parse_command(options, argc - optind, argv + optind, &error) ||
        !check_combination(options, &error)) {
        complain("%s\nTry 'uncoretop --help'.", error.text);
        return STATUS_USAGE;
    }
    if (options->command == COMMAND_HELP || options->command == COMMAND_VERSION)
        return STATUS_DONE;
    options->metrics = (struct names){0};
    if (config_read_into(options, &error) && parse_flags(options, argc, argv, &error))
        return STATUS_DONE;
    complain("%s", error.text);
    return STATUS_FAILED;
}

enum grain options_grain(const struct options *options)
{
    size_t grain = choice_find(grain_names, view_names[options->preferences.view]);

    return grain == NOT_FOUND ? GRAIN_SOCKET : (enum grain)grain;
}

void options_done(struct options *options)
{
    arena_done(&options->arena);
}

void options_help(struct text *out)
{
    enum { HELP_COLUMN = 28 };

    text_add(out,
             "Usage: uncoretop [OPTION]...       show DRAM bandwidth, latency and caches, live\n"
             "       uncoretop list [OPTION]...  show this machine's metrics and formulas\n"
             "\nOptions:\n");
    for (const struct option_spec *spec = specs; spec < specs + OPTION_END; spec++) {
        size_t start = out->length;

        if (spec->letter)
            text_format(out, "  -%c,", spec->letter);
        text_format(out, "%s --%s %s", spec->letter ? "" : "     ", spec->name,
                    spec->argument ? spec->argument : "");
        size_t used = out->length - start;
        text_repeat(out, ' ', used < HELP_COLUMN ? HELP_COLUMN - used : 1);
        text_format(out, "%s\n", spec->help);
    }
}
