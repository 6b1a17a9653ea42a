/* Drawing one scope's figures: what the views are made of. */
#pragma once

#include "tui/screen.h"

struct panel {
    struct screen *screen;
    struct canvas *canvas;
    const struct plan *plan;
    size_t scope;
};

struct panel panel_of(struct screen *screen, size_t scope);

/* NOT_FOUND unless the metric was chosen. Everything below takes NOT_FOUND as unknown. */
size_t panel_metric(const struct panel *panel, const char *name);
struct value panel_value(const struct panel *panel, size_t metric);

/* Each cuts what it uses off the line. `put_label` pads to a width. `put_figure` right-aligns the
 * digits in a width, and adds the unit, padded. `put_digits` leaves the unit out. */
void put_label(const struct panel *panel, struct rect *line, int width, const char *label);
void put_figure(const struct panel *panel, struct rect *line, size_t metric, int width,
                int unit_width);
void put_digits(const struct panel *panel, struct rect *line, size_t metric, int width,
                struct multiple multiple);

/* The history of a metric over `count` columns. Valid until the next call with the same `slot`. */
enum { HISTORY_SLOTS = 2, COLUMN_LIMIT = 2048 };
const struct point *panel_history(const struct panel *panel, size_t metric, int count, int slot);
/* The time that one column of history covers. */
int64_t panel_step(const struct panel *panel);
/* The highest value in those columns, in this scope or, for a socket, in any socket. */
double panel_highest(const struct panel *panel, size_t metric, int count);

void put_sparkline(const struct panel *panel, struct rect line, size_t metric, enum role role);

/* The peak of DRAM bandwidth, unless there is none or traffic has proved it wrong. */
struct value panel_peak(const struct panel *panel);

/* A graph of a metric over time, with labelled axes. */
struct chart {
    size_t whole, part; /* `part` may be NOT_FOUND */
    enum role whole_role, part_role;
    const char *whole_name, *part_name; /* for the legend */
    double limit;                       /* NaN for none */
};

void put_chart(const struct panel *panel, struct rect area, const struct chart *chart);

/* A framed panel with all that the scope has, as far as there is room. */
void put_overview(const struct panel *panel, struct rect area, const char *title);
