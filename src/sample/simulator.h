/* A driver without hardware: a model says what fits and how fast each event counts. */
#pragma once

#include "sample/driver.h"

struct model {
    /* The errno with which this group is refused, or 0. */
    int (*refusal)(const struct encoding *events, size_t count, unsigned cpu);
    /* Whether all of these have a counter at the same time. Groups that do not, take turns. */
    bool (*has_room)(const struct encoding *events, size_t count, unsigned cpu);
    /* Counts per second, at a time since the simulator was made. */
    double (*rate)(const struct encoding *event, unsigned cpu, double seconds);
};

struct driver *simulator_new(const struct model *model);
void simulator_free(struct driver *driver);
