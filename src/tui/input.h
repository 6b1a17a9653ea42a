/* What a key or a click does to the screen. */
#pragma once

#include "tui/screen.h"

/* Returns the action, for those that concern the terminal or the program; or ACTION_COUNT. The
 * screen must have been drawn since the last press. */
enum action screen_press(struct screen *screen, struct press press);

/* In navigate.c: moves the selection, the scrolling or the cursor. False for any other action. */
bool screen_navigate(struct screen *screen, enum action action);
void screen_select(struct screen *screen, const struct spot *spot);
