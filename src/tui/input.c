#include "tui/input.h"

#include "sample/sampler.h"

#include <string.h>

static void set_interval(struct screen *screen, int64_t interval)
{
    screen->feed->interval = interval;
    screen->feed->request(screen->feed, REQUEST_INTERVAL);
}

/* Steps along 1, 2, 5, 10 ms and so on. */
static void step_interval(struct screen *screen, bool longer)
{
    static const int milliseconds[] = {1,   2,    5,    10,   20,    50,    100,  200,
                                       500, 1000, 2000, 5000, 10000, 30000, 60000};
    const size_t count = COUNT_OF(milliseconds);

    for (size_t i = 0; i < count; i++) {
        int64_t step = milliseconds[longer ? i : count - 1 - i] * MILLISECOND;

        if (longer ? step > screen->feed->interval : step < screen->feed->interval) {
            set_interval(screen, step);
            return;
        }
    }
}

static void accept_prompt(struct screen *screen)
{
    struct error error;
    int64_t interval;

    if (!*screen->typed)
        return;
    if (interval_parse(screen->typed, &interval, &error))
        set_interval(screen, interval);
    else
        screen_notify(screen, true, "%s", error.text);
}

static void edit_prompt(struct screen *screen, int key)
{
    size_t length = strlen(screen->typed);

    if (key == PRESS_ENTER)
        accept_prompt(screen);
    if (key == PRESS_ENTER || key == PRESS_ESCAPE) {
        screen->prompt = PROMPT_NONE;
    } else if (key == PRESS_BACKSPACE && length) {
        screen->typed[length - 1] = '\0';
    } else if (key >= ' ' && key <= '~' && length + 1 < sizeof screen->typed) {
        screen->typed[length] = (char)key;
        screen->typed[length + 1] = '\0';
    }
}

enum action screen_press(struct screen *screen, int key)
{
    enum action action = action_of(key);
    enum overlay was_open = screen->overlay;

    screen->notice_until = 0;
    if (screen->prompt != PROMPT_NONE) {
        edit_prompt(screen, key);
        return ACTION_COUNT;
    }
    screen->overlay = OVERLAY_NONE;
    switch (action) {
    case ACTION_SOCKETS:
    case ACTION_ALL:
        screen->view = (enum view_id)(action - ACTION_SOCKETS);
        break;
    case ACTION_NEXT_VIEW:
        screen->view = (screen->view + 1) % VIEW_COUNT;
        break;
    case ACTION_PREVIOUS_VIEW:
        screen->view = (screen->view + VIEW_COUNT - 1) % VIEW_COUNT;
        break;
    case ACTION_SNAPSHOT:
        screen->feed->request(screen->feed, REQUEST_SNAPSHOT);
        break;
    case ACTION_RECORD:
        screen->feed->request(screen->feed, REQUEST_RECORDING);
        break;
    case ACTION_PAUSE:
        readings_freeze(&screen->readings, !screen->readings.frozen);
        break;
    case ACTION_LONGER:
    case ACTION_SHORTER:
        step_interval(screen, action == ACTION_LONGER);
        break;
    case ACTION_INTERVAL:
        screen->prompt = PROMPT_INTERVAL;
        screen->typed[0] = '\0';
        break;
    case ACTION_UNITS:
        screen->binary_units = !screen->binary_units;
        break;
    case ACTION_HELP:
        screen->overlay = was_open == OVERLAY_HELP ? OVERLAY_NONE : OVERLAY_HELP;
        break;
    default:
        break;
    }
    return action;
}
