/* The state of the screen, and drawing it onto a canvas. Knows no terminal. */
#pragma once

#include "output/feed.h"
#include "output/figure.h"
#include "tui/canvas.h"
#include "tui/readings.h"

enum view_id { VIEW_SOCKETS, VIEW_ALL, VIEW_COUNT };

enum overlay { OVERLAY_NONE, OVERLAY_HELP };

enum prompt { PROMPT_NONE, PROMPT_INTERVAL };

struct screen {
    struct feed *feed;
    struct readings readings;
    struct canvas canvas;
    bool binary_units;
    enum view_id view;
    enum overlay overlay;
    enum prompt prompt;
    char typed[64];

    struct error notice;
    bool notice_is_failure;
    int64_t notice_until; /* monotonic; 0 without a notice */
};

struct view {
    const char *tab;
    void (*draw)(struct screen *screen, struct rect area);
};

extern const struct view views[VIEW_COUNT];

void screen_draw(struct screen *screen, int columns, int rows);
PRINTF_LIKE(3) void screen_notify(struct screen *screen, bool is_failure, const char *format, ...);

/* The parts, each in a file of its own. */
void draw_header(struct screen *screen, struct rect line);
void draw_tabs(struct screen *screen, struct rect line);
void draw_status(struct screen *screen, struct rect line);
void draw_footer(struct screen *screen, struct rect line);
void draw_help(struct screen *screen, struct rect area);
void draw_sockets(struct screen *screen, struct rect area);
void draw_all_sockets(struct screen *screen, struct rect area);
