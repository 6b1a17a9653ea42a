#include "tui/tui.h"

#include "base/signals.h"
#include "tui/input.h"
#include "tui/terminal.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct tui {
    struct tui_setup setup;
    struct theme theme;
    struct screen screen;
    int columns, rows;
    bool stale, quitting;
};

struct tui *tui_new(const struct tui_setup *setup, struct error *error)
{
    struct tui *tui = xcalloc(1, sizeof *tui);

    tui->setup = *setup;
    if (theme_load(&tui->theme, setup->theme ? setup->theme : "default", setup->theme_folder,
                   error) &&
        terminal_prepare(error))
        return tui;
    free(tui);
    return NULL;
}

void tui_free(struct tui *tui)
{
    free(tui);
}

static void take_samples(struct tui *tui)
{
    struct screen *screen = &tui->screen;
    struct feed *feed = screen->feed;

    for (const struct sample *sample; (sample = feed->next(feed));)
        tui->stale |= readings_add(&screen->readings, feed->plan, sample);
    if (feed->has_notice) {
        screen_notify(screen, feed->notice_is_failure, "%s", feed->notice.text);
        feed->has_notice = false;
        tui->stale = true;
    }
}

/* A request is carried out by taking samples, and must be before the next key can make another. */
static void take_keys(struct tui *tui)
{
    for (int key; !tui->quitting && (key = terminal_key()) != PRESS_NONE;) {
        enum action action = screen_press(&tui->screen, key);

        if (action == ACTION_REDRAW)
            terminal_forget();
        tui->quitting = action == ACTION_QUIT;
        tui->stale = true;
        take_samples(tui);
    }
}

static void take_signals(struct tui *tui)
{
    signals_acknowledge();
    if (signals_take(SIGTSTP))
        terminal_suspend();
    if (signals_take(SIGCONT))
        terminal_forget();
    terminal_measure(&tui->columns, &tui->rows);
    tui->stale = true;
}

/* Clears a notice whose time is up. Returns how long poll may sleep. */
static int expire_notice(struct tui *tui)
{
    int64_t until = tui->screen.notice_until;

    if (!until || until == INT64_MAX)
        return -1;
    int64_t left = until - clock_now(CLOCK_MONOTONIC);
    if (left > 0)
        return (int)(left / MILLISECOND) + 1;
    tui->screen.notice_until = 0;
    tui->stale = true;
    return -1;
}

static void loop(struct tui *tui, int signals)
{
    enum { SAMPLES, KEYS, SIGNALS, OUTPUT };
    struct feed *feed = tui->screen.feed;
    struct pollfd sources[] = {[SAMPLES] = {.fd = feed->wakeup, .events = POLLIN},
                               [KEYS] = {.fd = terminal_input(), .events = POLLIN},
                               [SIGNALS] = {.fd = signals, .events = POLLIN},
                               [OUTPUT] = {.fd = STDOUT_FILENO}};

    take_signals(tui);
    take_samples(tui);
    while (!tui->quitting && !signals_want_exit() && feed->state == FEED_RUNNING) {
        int timeout = expire_notice(tui);

        if (tui->stale) {
            screen_draw(&tui->screen, tui->columns, tui->rows);
            terminal_show(&tui->screen.canvas);
            tui->stale = false;
        }
        if (poll(sources, COUNT_OF(sources), timeout) <= 0)
            continue;
        if ((sources[KEYS].revents | sources[OUTPUT].revents) & (POLLHUP | POLLERR | POLLNVAL))
            break;
        if (sources[SIGNALS].revents)
            take_signals(tui);
        if (sources[KEYS].revents)
            take_keys(tui);
        if (sources[SAMPLES].revents)
            take_samples(tui);
    }
}

bool tui_run(struct tui *tui, struct feed *feed, struct error *error)
{
    struct screen *screen = &tui->screen;
    int signals = signals_init();

    /* Before curses starts, which would otherwise put in handlers of its own. */
    signals_catch(SIGWINCH);
    signals_catch(SIGTSTP);
    signals_catch(SIGCONT);
    if (!terminal_open(&screen->canvas, tui->setup.ascii, tui->setup.no_color, error))
        return false;
    terminal_set_theme(&tui->theme);
    screen->feed = feed;
    screen->view = tui->setup.grain == GRAIN_AGGREGATE ? VIEW_ALL : VIEW_SOCKETS;
    readings_init(&screen->readings, feed->plan);
    loop(tui, signals);
    terminal_close();
    readings_done(&screen->readings);
    canvas_done(&screen->canvas);
    return true;
}
