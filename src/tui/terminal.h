/* The one file that speaks curses. There is a single terminal, on standard output. */
#pragma once

#include "tui/canvas.h"
#include "tui/keys.h"

/* Checks what can be checked without touching the screen. */
bool terminal_prepare(struct error *error);
/* Takes over the screen, and says what it can show. A crash restores the terminal. */
bool terminal_open(bool no_color, bool *has_color, enum glyphs *best, struct error *error);
void terminal_close(void);

void terminal_set_mouse(bool on);
void terminal_set_theme(const struct theme *theme);
/* Follows the terminal's size, and gives it. */
void terminal_measure(int *columns, int *rows);
void terminal_show(const struct canvas *canvas);
/* Makes the next terminal_show send everything. */
void terminal_forget(void);
/* Gives the terminal back, stops the process, and takes it again when continued. */
void terminal_suspend(void);

/* The descriptor that keys come from, or -1. */
int terminal_input(void);
/* Does not wait: PRESS_NONE if no key is there. */
struct press terminal_key(void);
