#include "tui/panel.h"

#include <stdio.h>

void draw_sockets(struct screen *screen, struct rect area)
{
    size_t count = screen->readings.shown->plan->machine.socket_count;
    struct rect panels[SOCKET_LIMIT];
    size_t shown = layout_panels(area, count, panels);

    for (size_t s = 0; s < shown; s++) {
        struct panel panel = panel_of(screen, socket_scope(s));
        char title[64];

        if (s + 1 == shown && shown < count)
            snprintf(title, sizeof title, "Socket %zu (+%zu more)", s, count - shown);
        else
            snprintf(title, sizeof title, "Socket %zu", s);
        put_overview(&panel, panels[s], title);
    }
}

void draw_all_sockets(struct screen *screen, struct rect area)
{
    struct panel panel = panel_of(screen, SCOPE_TOTAL);

    put_overview(&panel, area, "All sockets");
}
