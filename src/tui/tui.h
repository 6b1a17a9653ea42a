/* The live screen. */
#pragma once

#include "output/feed.h"
#include "output/stream.h"

struct tui_setup {
    const char *theme;        /* NULL for the default */
    const char *theme_folder; /* the user's; may be NULL */
    bool ascii, no_color;
    enum grain grain;
};

struct tui;

/* Checks the theme and the terminal, but does not touch the screen yet. NULL on failure. */
struct tui *tui_new(const struct tui_setup *setup, struct error *error);
/* Shows the feed until the user quits, the feed ends or the terminal goes; then restores it. */
bool tui_run(struct tui *tui, struct feed *feed, struct error *error);
void tui_free(struct tui *tui);
