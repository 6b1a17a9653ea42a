#include "tui/layout.h"

#include <sys/param.h>

static int clamp(int number, int most)
{
    return MAX(0, MIN(number, most));
}

struct rect cut_top(struct rect *rect, int height)
{
    struct rect piece = {rect->x, rect->y, rect->width, clamp(height, rect->height)};

    rect->y += piece.height;
    rect->height -= piece.height;
    return piece;
}

struct rect cut_bottom(struct rect *rect, int height)
{
    height = clamp(height, rect->height);
    rect->height -= height;
    return (struct rect){rect->x, rect->y + rect->height, rect->width, height};
}

struct rect cut_left(struct rect *rect, int width)
{
    struct rect piece = {rect->x, rect->y, clamp(width, rect->width), rect->height};

    rect->x += piece.width;
    rect->width -= piece.width;
    return piece;
}

struct rect cut_right(struct rect *rect, int width)
{
    width = clamp(width, rect->width);
    rect->width -= width;
    return (struct rect){rect->x + rect->width, rect->y, width, rect->height};
}

struct rect inset(struct rect rect, int sides, int ends)
{
    cut_left(&rect, sides);
    cut_right(&rect, sides);
    cut_top(&rect, ends);
    cut_bottom(&rect, ends);
    return rect;
}

bool rect_is_empty(struct rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

bool rect_contains(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

struct screen_layout layout_screen(int columns, int rows)
{
    struct screen_layout layout = {.body = {0, 0, columns, rows},
                                   .too_small = columns < LEAST_COLUMNS || rows < LEAST_ROWS};

    if (layout.too_small)
        return layout;
    layout.header = cut_top(&layout.body, 1);
    layout.tabs = cut_top(&layout.body, rows >= 16);
    layout.footer = cut_bottom(&layout.body, rows >= 10);
    layout.status = cut_bottom(&layout.body, 1);
    return layout;
}

/* A panel wants to be wide enough for its rows first, and then about three times as wide as high.
 */
static int merit(int width, int height, int empty_cells)
{
    return 1000 * MIN(width, PANEL_GOOD_WIDTH) * MIN(height, 20) + 10 * MIN(width, 3 * height) -
           empty_cells * 100;
}

static int best_column_count(struct rect area, int count)
{
    int best = 1;
    int best_merit = -1;

    for (int columns = 1; columns <= count; columns++) {
        int rows = (count + columns - 1) / columns;
        int width = area.width / columns;
        int height = area.height / rows;

        if (width >= PANEL_LEAST_WIDTH && height >= PANEL_LEAST_HEIGHT &&
            merit(width, height, rows * columns - count) > best_merit) {
            best = columns;
            best_merit = merit(width, height, rows * columns - count);
        }
    }
    return best;
}

size_t layout_panels(struct rect area, size_t count, struct rect *panels)
{
    int room = MAX(area.width, 0) / PANEL_LEAST_WIDTH * (MAX(area.height, 0) / PANEL_LEAST_HEIGHT);
    int shown = (int)MIN(count, (size_t)room);
    int columns = best_column_count(area, shown);
    int placed = 0;

    for (int rows = (shown + columns - 1) / columns; rows; rows--) {
        struct rect row = cut_top(&area, area.height / rows);

        for (int across = (shown - placed + rows - 1) / rows; across; across--)
            panels[placed++] = cut_left(&row, row.width / across);
    }
    return (size_t)shown;
}

void layout_bands(struct band *bands, size_t count, int height)
{
    int stretch = 0;
    int top_priority = 0;

    for (size_t i = 0; i < count; i++) {
        bands[i].height = 0;
        top_priority = MAX(top_priority, bands[i].priority);
    }
    for (int priority = top_priority; priority >= 0; priority--) {
        for (size_t i = 0; i < count; i++) {
            if (bands[i].priority != priority || !bands[i].least || bands[i].least > height)
                continue;
            bands[i].height = bands[i].least;
            height -= bands[i].least;
            stretch += bands[i].stretch;
        }
    }
    for (size_t i = count; i-- && stretch;) {
        int share = bands[i].height ? height * bands[i].stretch / stretch : 0;

        stretch -= bands[i].height ? bands[i].stretch : 0;
        bands[i].height += share;
        height -= share;
    }
}
