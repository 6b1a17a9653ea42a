/* What a key does to the screen. */
#pragma once

#include "tui/keys.h"
#include "tui/screen.h"

/* Returns the action, for those that concern the terminal or the program; or ACTION_COUNT. */
enum action screen_press(struct screen *screen, int key);
