#include "host/cpulist.h"

#include <ctype.h>
#include <stdlib.h>

static bool take_number(const char **text, unsigned *number)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    unsigned long value = strtoul(*text, &end, 10);
    *text = end;
    *number = (unsigned)value;
    return value < CPU_LIMIT;
}

struct cpulist cpulist_parse(struct arena *arena, const char *text)
{
    struct cpulist list = {0};

    while (text && *text) {
        unsigned first;

        if (!take_number(&text, &first) || (list.count && first <= list.cpus[list.count - 1]))
            return (struct cpulist){0};
        unsigned last = first;
        if (*text == '-') {
            text++;
            if (!take_number(&text, &last) || last < first)
                return (struct cpulist){0};
        }
        for (unsigned cpu = first; cpu <= last; cpu++)
            *ARENA_PUSH(arena, list.cpus, list.count) = cpu;
        text += *text == ',';
    }
    return list;
}

static int compare_cpus(const void *a, const void *b)
{
    return (int)*(const unsigned *)a - (int)*(const unsigned *)b;
}

bool cpulist_has(const struct cpulist *list, unsigned cpu)
{
    return list->count && bsearch(&cpu, list->cpus, list->count, sizeof cpu, compare_cpus);
}
