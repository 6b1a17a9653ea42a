#include "tui/keys.h"
#include "tui/screen.h"

#include <sys/param.h>

enum { COLUMN_WIDTH = 38, NAMES_WIDTH = 10, MARK_ROWS = 6 };

static void draw_marks(struct canvas *canvas, struct rect area)
{
    cut_top(&area, 1);
    for (const struct caveat *caveat = caveats;; caveat++) {
        struct rect line = cut_top(&area, 1);

        put_format(canvas, &line, ROLE_KEY, "%-3s",
                   caveat->name ? (char[]){caveat->mark, 0} : "--");
        put_format(canvas, &line, ROLE_TEXT, "%-13s", caveat->name ? caveat->name : "unknown");
        put_text(canvas, &line, ROLE_DIM,
                 caveat->name ? caveat->meaning : "not measured, which is not 0");
        if (!caveat->name)
            break;
    }
}

void draw_help(struct screen *screen, struct rect area)
{
    struct canvas *canvas = &screen->canvas;
    int width = MIN(area.width, 100);
    int columns = ACTION_COUNT + MARK_ROWS + 2 > area.height && width >= 2 * COLUMN_WIDTH ? 2 : 1;
    int rows = (ACTION_COUNT + columns - 1) / columns;
    int height = MIN(area.height, rows + MARK_ROWS + 2);
    struct rect inside = put_box(
        canvas, inset(area, (area.width - width) / 2, (area.height - height) / 2), "Help", NULL);
    struct rect keys = cut_top(&inside, rows);

    for (int c = 0; c < columns; c++) {
        struct rect column = cut_left(&keys, keys.width / (columns - c));

        for (int action = c * rows; action < MIN((c + 1) * rows, ACTION_COUNT); action++) {
            struct rect line = cut_top(&column, 1);

            put_format(canvas, &line, ROLE_KEY, "%-*s", NAMES_WIDTH, bindings[action].names);
            put_text(canvas, &line, ROLE_TEXT, bindings[action].help);
        }
    }
    draw_marks(canvas, inside);
}
