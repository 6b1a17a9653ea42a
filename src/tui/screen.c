#include "tui/screen.h"

#include <stdarg.h>
#include <stdio.h>

#define NOTICE_LASTS (6 * SECOND)

const struct view views[VIEW_COUNT] = {
    [VIEW_SOCKETS] = {"Sockets", draw_sockets},
    [VIEW_ALL] = {"All", draw_all_sockets},
};

void screen_notify(struct screen *screen, bool is_failure, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(screen->notice.text, sizeof screen->notice.text, format, args);
    va_end(args);
    screen->notice_is_failure = is_failure;
    /* A failure stays until a key shows that someone has seen it. */
    screen->notice_until = is_failure ? INT64_MAX : clock_now(CLOCK_MONOTONIC) + NOTICE_LASTS;
}

void screen_draw(struct screen *screen, int columns, int rows)
{
    struct screen_layout layout = layout_screen(columns, rows);

    canvas_resize(&screen->canvas, columns, rows);
    if (layout.too_small) {
        char need[64];

        snprintf(need, sizeof need, "%dx%d is too small; need %dx%d", columns, rows, LEAST_COLUMNS,
                 LEAST_ROWS);
        put_wrapped(&screen->canvas, &layout.body, ROLE_WARNING, need);
        return;
    }
    draw_header(screen, layout.header);
    draw_tabs(screen, layout.tabs);
    views[screen->view].draw(screen, layout.body);
    if (screen->overlay == OVERLAY_HELP)
        draw_help(screen, layout.body);
    draw_status(screen, layout.status);
    draw_footer(screen, layout.footer);
}
