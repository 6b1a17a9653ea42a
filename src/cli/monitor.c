#include "base/signals.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/live.h"
#include "cli/user.h"
#include "tui/tui.h"

#include <string.h>
#include <unistd.h>

static bool records_to_stdout(const struct options *options)
{
    return options->record && !strcmp(options->record, "-");
}

/* The screen is prepared first, so that a bad theme or terminal leaves no recording behind. */
static bool watch(struct subject *subject, const struct options *options, struct error *error)
{
    bool silent = options->quiet || records_to_stdout(options);
    bool interactive = !silent && !options->batch && isatty(STDOUT_FILENO);
    struct arena scratch = {0};
    struct tui_setup setup = {.theme = options->theme,
                              .theme_folder = user_config_path(&scratch, "themes"),
                              .ascii = options->ascii,
                              .no_color = options->no_color,
                              .grain = options->grain};
    struct tui *tui = interactive ? tui_new(&setup, error) : NULL;
    struct feed *feed =
        tui || !interactive ? live_open(subject, options, interactive, error) : NULL;
    struct error closing;
    bool done = feed && (tui ? tui_run(tui, feed, error) : batch_run(feed, options, silent, error));

    tui_free(tui);
    if (feed && !live_close(feed, &closing)) {
        if (!done)
            complain("%s", error->text);
        done = FAIL(error, "%s", closing.text);
    }
    arena_done(&scratch);
    return done;
}

enum exit_status command_monitor(const struct options *options)
{
    struct subject subject;
    struct error error;

    if (records_to_stdout(options) && isatty(STDOUT_FILENO)) {
        complain("a recording is compressed, so it cannot go to a terminal; give --record a file");
        return STATUS_USAGE;
    }
    signals_init();
    enum exit_status status = subject_init(&subject, options, "default");
    if (status == STATUS_DONE && !watch(&subject, options, &error)) {
        complain("%s", error.text);
        status = STATUS_FAILED;
    }
    subject_done(&subject);
    return status;
}
