/* The one table of keys, behind the bindings, the footer, the help and the manual. */
#pragma once

#include "base/text.h"

/* Keys that are not characters. */
enum {
    PRESS_NONE = -1,
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_BACK_TAB = 0x110000,
    PRESS_F1,
    PRESS_F10,
    PRESS_OTHER,
};

enum action {
    ACTION_SOCKETS,
    ACTION_ALL,
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_SNAPSHOT,
    ACTION_RECORD,
    ACTION_PAUSE,
    ACTION_LONGER,
    ACTION_SHORTER,
    ACTION_INTERVAL,
    ACTION_UNITS,
    ACTION_REDRAW,
    ACTION_CLOSE,
    ACTION_HELP,
    ACTION_QUIT,
    ACTION_COUNT,
};

struct binding {
    int keys[3];
    const char *names; /* comma separated */
    const char *hint;  /* for the footer; may be NULL */
    const char *help;
};

extern const struct binding bindings[ACTION_COUNT];

/* ACTION_COUNT for a key that does nothing. */
enum action action_of(int key);
/* Adds a line for each binding. */
void keys_help(struct text *out);
