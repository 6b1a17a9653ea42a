/* A graph of a metric over time, with its axes and legend. */
#include "tui/panel.h"
#include "tui/plot.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { AXIS_WIDTH = 6 };

/* The scale reaches the limit once traffic is high enough to be seen against it. */
static double top_of(const struct panel *panel, const struct chart *chart, int count)
{
    const char *unit = panel->plan->metrics[chart->whole].info.unit;
    double highest = panel_highest(panel, chart->whole, count);

    if (highest > chart->limit / 8 && highest <= chart->limit)
        return chart->limit;
    double size = multiple_for(highest, unit, panel->screen->binary_units).size;
    return round_up_nicely(highest / size) * size;
}

static void put_tick(const struct panel *panel, struct rect line, double number, const char *unit)
{
    struct multiple multiple = multiple_for(number, unit, panel->screen->binary_units);
    char label[32];

    snprintf(label, sizeof label, "%.3g%s%s", number / multiple.size, multiple.prefix,
             strcmp(unit, "ratio") != 0 ? "" : "%");
    put_right(panel->canvas, &line, ROLE_BORDER, "┤");
    if (text_width(label) <= line.width)
        put_right(panel->canvas, &line, ROLE_DIM, label);
}

static void put_value_axis(const struct panel *panel, struct rect axis, double top,
                           const char *unit)
{
    int divisions = axis.height >= 16 ? 4 : axis.height >= 5 ? 2 : 1;

    canvas_fill(panel->canvas, (struct rect){axis.x + axis.width - 1, axis.y, 1, axis.height}, L'│',
                STYLE(ROLE_BORDER));
    for (int i = axis.height > 1 ? 0 : divisions; i <= divisions; i++) {
        int row = MIN(i * axis.height / divisions, axis.height - 1);

        put_tick(panel, (struct rect){axis.x, axis.y + axis.height - 1 - row, axis.width, 1},
                 top * i / divisions, unit);
    }
}

static void put_key(struct canvas *canvas, struct rect *line, uint32_t swatch, enum role role,
                    const char *name)
{
    if (!name || text_width(name) + 3 > line->width)
        return;
    cut_left(line, 1);
    canvas_fill(canvas, cut_left(line, 1), swatch, STYLE(role));
    put_format(canvas, line, ROLE_DIM, " %s", name);
}

static void put_time_axis(const struct panel *panel, struct rect line, const struct chart *chart,
                          int count, bool with_limit)
{
    struct canvas *canvas = panel->canvas;
    bool has_part = chart->part != NOT_FOUND;

    put_format(canvas, &line, ROLE_DIM, "-%s",
               duration_text(clock_seconds(panel_step(panel) * count)).text);
    put_right(canvas, &line, ROLE_DIM, " now");
    cut_left(&line, (line.width - 22) / 2);
    if (has_part)
        put_key(canvas, &line, plot_swatch(canvas, false), chart->part_role, chart->part_name);
    put_key(canvas, &line, plot_swatch(canvas, has_part), chart->whole_role, chart->whole_name);
    if (with_limit)
        put_key(canvas, &line, L'╌', ROLE_PEAK, "peak");
}

void put_chart(const struct panel *panel, struct rect area, const struct chart *chart)
{
    struct rect time_axis = cut_bottom(&area, area.height >= 4);
    struct rect value_axis = cut_left(&area, AXIS_WIDTH - !panel->screen->binary_units);

    area = cut_right(&area, COLUMN_LIMIT / 2);
    if (rect_is_empty(area) || chart->whole == NOT_FOUND)
        return;

    int count = area.width * plot_density(panel->canvas);
    struct area_graph graph = {.top = top_of(panel, chart, count),
                               .limit = chart->limit,
                               .whole_role = chart->whole_role,
                               .part_role = chart->part_role};
    graph.whole = panel_history(panel, chart->whole, count, 0);
    if (chart->part != NOT_FOUND)
        graph.part = panel_history(panel, chart->part, count, 1);
    plot_area(panel->canvas, area, &graph);
    put_value_axis(panel, value_axis, graph.top, panel->plan->metrics[chart->whole].info.unit);
    cut_left(&time_axis, value_axis.width - 1);
    put_time_axis(panel, time_axis, chart, count, graph.limit <= graph.top);
}
