/* Turns a demand into units and groups that this machine will really count. */
#pragma once

#include "sample/demand.h"
#include "sample/driver.h"
#include "sample/sample.h"

struct scheduled_group {
    struct encoding *encodings; /* NULL for a file, and for the group of left-out events */
    const char *file;
    struct cpulist cpus;
};

struct schedule {
    struct grouping grouping;
    struct scheduled_group *groups; /* parallel to the grouping's */
};

/* Why counters could not be opened. */
struct open_failure {
    int cause; /* an errno */
    const char *event;
    unsigned cpu;
};

/* Finds what fits by opening trial groups and seeing them run. Units that count the same events
 * share the first one's answer, unless `thorough`. Fails only for a cause that no other grouping
 * would mend, such as permission. */
bool plan_groups(const struct demand *demand, struct driver *driver, bool thorough,
                 struct arena *arena, struct schedule *schedule, struct open_failure *failure);
