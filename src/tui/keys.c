#include "tui/keys.h"

#define CONTROL(letter) ((letter)&0x1f)

const struct binding bindings[ACTION_COUNT] = {
    [ACTION_SOCKETS] = {{'s', '1'}, "s, 1", "sockets", "a panel for each socket"},
    [ACTION_ALL] = {{'a', '2'}, "a, 2", "all", "all sockets in one panel"},
    [ACTION_NEXT_VIEW] = {{'\t'}, "Tab", NULL, "next view"},
    [ACTION_PREVIOUS_VIEW] = {{PRESS_BACK_TAB}, "Shift-Tab", NULL, "previous view"},
    [ACTION_SNAPSHOT] = {{'w'}, "w", "snapshot", "write a snapshot"},
    [ACTION_RECORD] = {{'r'}, "r", "record", "start or stop recording"},
    [ACTION_PAUSE] = {{'z', 'Z'}, "z, Z", "pause", "pause; sampling goes on"},
    [ACTION_LONGER] = {{'+', '='}, "+", NULL, "lengthen the interval"},
    [ACTION_SHORTER] = {{'-'}, "-", NULL, "shorten the interval"},
    [ACTION_INTERVAL] = {{'d'}, "d", "interval", "type an interval"},
    [ACTION_UNITS] = {{'u'}, "u", NULL, "GB/s or GiB/s"},
    [ACTION_REDRAW] = {{CONTROL('L')}, "Ctrl-L", NULL, "redraw"},
    [ACTION_CLOSE] = {{PRESS_ESCAPE}, "Esc", NULL, "close the help or a prompt"},
    [ACTION_HELP] = {{'?', 'h', PRESS_F1}, "?, h, F1", "help", "show the keys and the marks"},
    [ACTION_QUIT] = {{'q', PRESS_F10}, "q, F10", "quit", "quit"},
};

enum action action_of(int key)
{
    for (enum action action = 0; key && action < ACTION_COUNT; action++)
        for (size_t i = 0; i < COUNT_OF(bindings[action].keys); i++)
            if (bindings[action].keys[i] == key)
                return action;
    return ACTION_COUNT;
}

void keys_help(struct text *out)
{
    for (enum action action = 0; action < ACTION_COUNT; action++)
        text_format(out, "  %-14s%s\n", bindings[action].names, bindings[action].help);
}
