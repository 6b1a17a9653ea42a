#include "base/signals.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/live.h"

#include "cli/present.h"

#include <string.h>
#include <unistd.h>

static bool records_to_stdout(const struct options *options)
{
    return options->record && !strcmp(options->record, "-");
}

static bool is_silent(const struct options *options)
{
    return options->quiet || records_to_stdout(options);
}

/* The screen is prepared first, so that a bad theme or terminal leaves no recording behind. */
static bool watch(struct subject *subject, const struct options *options, struct error *error)
{
    bool silent = is_silent(options);
    bool interactive = !silent && present_on_screen(options);
    struct tui *tui = interactive ? present_prepare_screen(options, error) : NULL;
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
    if (!present_view_fits(options))
        return STATUS_USAGE;
    signals_init();
    enum exit_status status = subject_init(&subject, options, "default");
    if (status == STATUS_DONE && !watch(&subject, options, &error)) {
        complain("%s", error.text);
        status = STATUS_FAILED;
    }
    subject_done(&subject);
    return status;
}
