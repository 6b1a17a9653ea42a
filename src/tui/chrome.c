/* The lines above and below every view. */
#include "tui/keys.h"
#include "tui/screen.h"

#include <string.h>
#include <sys/param.h>

static void put_if_room(struct canvas *canvas, struct rect *line, enum role role, const char *text)
{
    if (text_width(text) + 2 <= line->width)
        put_format(canvas, line, role, "  %s", text);
}

static void draw_clock(struct screen *screen, struct rect *line)
{
    int64_t shown = screen->readings.shown->time;
    time_t seconds = (time_t)((shown ? shown : clock_now(CLOCK_REALTIME)) / SECOND);
    struct tm local;
    char clock[16];

    strftime(clock, sizeof clock, "  %H:%M:%S", localtime_r(&seconds, &local));
    put_right(&screen->canvas, line, ROLE_DIM, clock);
}

/* From the most important to the least, since a narrow terminal loses the rest. */
void draw_header(struct screen *screen, struct rect line)
{
    const struct machine *machine = &screen->readings.shown->plan->machine;
    const char *recording = screen->feed->recording;
    struct canvas *canvas = &screen->canvas;
    struct arena scratch = {0};

    line = inset(line, 1, 0);
    if (line.width >= 60)
        draw_clock(screen, &line);
    if (machine->source == SOURCE_SIMULATED)
        put_right(canvas, &line, ROLE_WARNING, " SIMULATED");
    if (screen->readings.frozen)
        put_right(canvas, &line, ROLE_WARNING, " PAUSED");
    if (recording)
        put_right(canvas, &line, ROLE_ALARM, " ● REC");
    put_text(canvas, &line, ROLE_TITLE, line.width >= 9 ? "uncoretop" : "");

    struct short_text interval = duration_text(clock_seconds(screen->feed->interval));
    struct rect before = cut_left(&line, line.width - text_width(interval.text) - 2);
    put_if_room(canvas, &before, ROLE_FIGURE, machine->title);
    put_if_room(canvas, &before, ROLE_DIM,
                arena_format(&scratch, "%zu socket%s", machine->socket_count,
                             machine->socket_count == 1 ? "" : "s"));
    before.width += line.width;
    put_if_room(canvas, &before, ROLE_DIM, interval.text);
    if (recording && text_width(recording) + 2 <= before.width)
        put_right(canvas, &before, ROLE_TEXT, recording);
    arena_done(&scratch);
}

void draw_tabs(struct screen *screen, struct rect line)
{
    for (enum view_id view = 0; view < VIEW_COUNT; view++) {
        bool current = view == screen->view;

        put_format(&screen->canvas, &line, current ? ROLE_SELECTED : ROLE_KEY, " %d", view + 1);
        put_format(&screen->canvas, &line, current ? ROLE_SELECTED : ROLE_DIM, " %s ",
                   views[view].tab);
    }
    cut_right(&line, 1);
    if (screen->feed->activity && text_width(screen->feed->activity) + 1 <= line.width)
        put_right(&screen->canvas, &line, ROLE_DIM, screen->feed->activity);
}

static void draw_legend(struct screen *screen, struct rect line)
{
    const struct frame *frame = screen->readings.shown;
    unsigned marked = 0;

    for (size_t m = 0; m < frame->plan->metric_count; m++) {
        for (size_t scope = 0; scope < unit_scope(frame->plan, 0); scope++) {
            const struct caveat *caveat = value_caveat(frame_value(frame, scope, m));

            marked |= caveat ? caveat->quality : 0;
        }
    }
    for (const struct caveat *caveat = caveats; caveat->name; caveat++)
        if (marked & caveat->quality)
            put_format(&screen->canvas, &line, ROLE_DIM, "%c %s  ", caveat->mark, caveat->name);
}

void draw_status(struct screen *screen, struct rect line)
{
    struct canvas *canvas = &screen->canvas;

    line = inset(line, 1, 0);
    if (screen->prompt == PROMPT_INTERVAL) {
        put_text(canvas, &line, ROLE_KEY, "Interval (0.5, 10ms, 2s): ");
        put_text(canvas, &line, ROLE_FIGURE, screen->typed);
        put_text(canvas, &line, ROLE_SELECTED, " ");
    } else if (screen->notice_until) {
        /* A long message grows upwards, over the view. */
        int extra = MIN((text_width(screen->notice.text) + 10) / (line.width + 1), line.y - 1);
        struct rect area = {line.x, line.y - extra, line.width, 1 + extra};

        if (text_width(screen->notice.text) <= line.width)
            area = line;
        canvas_fill(canvas, (struct rect){0, area.y, canvas->width, area.height}, ' ',
                    STYLE(ROLE_TEXT));
        put_wrapped(canvas, &area, screen->notice_is_failure ? ROLE_ALARM : ROLE_GOOD,
                    screen->notice.text);
    } else if (!screen->readings.shown->interval) {
        put_text(canvas, &line, ROLE_DIM, "Waiting for the first sample.");
    } else {
        draw_legend(screen, line);
    }
}

static int hint_width(const struct binding *binding)
{
    return binding->hint ? (int)(strcspn(binding->names, ",") + strlen(binding->hint)) + 3 : 0;
}

/* Help and quit, which come last, are the ones that stay. */
void draw_footer(struct screen *screen, struct rect line)
{
    int reserved = hint_width(&bindings[ACTION_HELP]) + hint_width(&bindings[ACTION_QUIT]);

    line.width += 1; /* the last hint needs no gap after it */
    for (enum action action = 0; action < ACTION_COUNT; action++) {
        const struct binding *binding = &bindings[action];

        if (action == ACTION_HELP)
            reserved = 0;
        if (!binding->hint || hint_width(binding) + reserved > line.width)
            continue;
        put_format(&screen->canvas, &line, ROLE_KEY, " %.*s", (int)strcspn(binding->names, ","),
                   binding->names);
        put_format(&screen->canvas, &line, ROLE_DIM, " %s ", binding->hint);
    }
}
