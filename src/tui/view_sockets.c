#include "tui/panel.h"

void draw_sockets(struct screen *screen, struct rect area)
{
    put_each_socket(screen, area, put_overview);
}

void draw_all_sockets(struct screen *screen, struct rect area)
{
    struct panel panel = panel_of(screen, SCOPE_TOTAL);

    put_overview(&panel, area, panel_title(&panel).text);
}
