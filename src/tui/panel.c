#include "tui/panel.h"

#include "tui/plot.h"

#include <string.h>
#include <sys/param.h>

struct panel panel_of(struct screen *screen, size_t scope)
{
    return (struct panel){screen, &screen->canvas, screen->readings.shown->plan, scope};
}

size_t panel_metric(const struct panel *panel, const char *name)
{
    size_t metric = name ? plan_find_metric(panel->plan, name) : NOT_FOUND;

    return metric != NOT_FOUND && scope_shows(panel->plan, panel->scope, metric) ? metric
                                                                                 : NOT_FOUND;
}

struct value panel_value(const struct panel *panel, size_t metric)
{
    return frame_value(panel->screen->readings.shown, panel->scope, metric);
}

void put_label(const struct panel *panel, struct rect *line, int width, const char *label)
{
    struct rect piece = cut_left(line, width);

    put_text(panel->canvas, &piece, ROLE_TEXT, label);
}

/* A number that is cut short would be a wrong one, so it is drawn whole or not at all. */
static bool put_number(const struct panel *panel, struct rect *line, const struct figure *figure,
                       int width, int unit_width)
{
    int length = (int)(strlen(figure->mark) + strlen(figure->digits));

    if (MAX(width, length) + unit_width > line->width) {
        cut_left(line, line->width);
        return false;
    }
    cut_left(line, width - length);
    put_text(panel->canvas, line, ROLE_DIM, figure->mark);
    put_text(panel->canvas, line, strcmp(figure->digits, "--") != 0 ? ROLE_FIGURE : ROLE_DIM,
             figure->digits);
    return true;
}

void put_figure(const struct panel *panel, struct rect *line, size_t metric, int width,
                int unit_width)
{
    struct value value = panel_value(panel, metric);
    const char *unit = metric == NOT_FOUND ? "" : panel->plan->metrics[metric].info.unit;
    struct figure figure = figure_of(value, unit, panel->screen->binary_units);
    bool with_unit = value_is_known(value) && *figure.unit && !unit_repeats_name(unit);
    int gap = with_unit && *figure.unit != '%';
    int needed = with_unit ? gap + MIN(text_width(figure.unit), 6) : 0;

    if (!put_number(panel, line, &figure, width, needed))
        return;
    cut_left(line, gap);
    int used = gap + put_text(panel->canvas, line, ROLE_DIM, with_unit ? figure.unit : "").width;
    cut_left(line, unit_width - used);
}

void put_digits(const struct panel *panel, struct rect *line, size_t metric, int width,
                struct multiple multiple)
{
    if (metric == NOT_FOUND) {
        cut_left(line, width);
        return;
    }
    struct figure figure =
        figure_in(panel_value(panel, metric), panel->plan->metrics[metric].info.unit, multiple);
    put_number(panel, line, &figure, width, 0);
}

int64_t panel_step(const struct panel *panel)
{
    int64_t interval = panel->screen->feed->interval;

    return interval * MAX((FRAME_PERIOD + interval / 2) / interval, 1);
}

const struct point *panel_history(const struct panel *panel, size_t metric, int count, int slot)
{
    static struct point columns[HISTORY_SLOTS][COLUMN_LIMIT];
    const struct readings *readings = &panel->screen->readings;
    struct window window = {readings->shown->monotonic, panel_step(panel),
                            MAX(MIN(count, COLUMN_LIMIT), 0)};

    history_columns(&readings->history, readings_series(readings, panel->scope, metric), window,
                    columns[slot]);
    return columns[slot];
}

double panel_highest(const struct panel *panel, size_t metric, int count)
{
    bool is_total = panel->scope == SCOPE_TOTAL;
    double highest = 0;

    for (size_t s = 0; s < (is_total ? 1 : panel->plan->machine.socket_count); s++) {
        struct panel other = panel_of(panel->screen, is_total ? SCOPE_TOTAL : socket_scope(s));
        const struct point *columns = panel_history(&other, metric, count, 0);

        for (int c = 0; c < MIN(count, COLUMN_LIMIT); c++)
            highest = fmax(highest, columns[c].high);
    }
    return highest;
}

void put_sparkline(const struct panel *panel, struct rect line, size_t metric, enum role role)
{
    line = cut_right(&line, COLUMN_LIMIT);
    double top = round_up_nicely(panel_highest(panel, metric, line.width));

    plot_sparkline(panel->canvas, line, panel_history(panel, metric, line.width, 0), top, role);
}

struct value panel_peak(const struct panel *panel)
{
    size_t metric = plan_find_metric(panel->plan, "dram_peak");
    struct value peak = panel_value(panel, metric);
    bool is_given = metric != NOT_FOUND && panel->plan->metrics[metric].info.origin &&
                    !strcmp(panel->plan->metrics[metric].info.origin, "given");
    double traffic = panel_value(panel, plan_find_metric(panel->plan, "dram_total")).number;

    return traffic > peak.number && !is_given ? UNKNOWN_VALUE : peak;
}
