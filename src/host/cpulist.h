/* The kernel's list syntax: "0-3,8". */
#pragma once

#include "base/alloc.h"

#include <stdbool.h>

enum { CPU_LIMIT = 16384 };

struct cpulist {
    unsigned *cpus; /* ascending, each below CPU_LIMIT */
    size_t count;
};

/* NULL or a malformed list gives an empty one. */
struct cpulist cpulist_parse(struct arena *arena, const char *text);
bool cpulist_has(const struct cpulist *list, unsigned cpu);
