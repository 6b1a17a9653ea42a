/* The open counters of one schedule, and the differences between their readings. */
#pragma once

#include "sample/planner.h"

struct counters;

/* Opens everything and starts counting. A group that is refused stays unread, and `failure` then
 * tells of one. Returns NULL for any other failure, or if nothing opened. The schedule is
 * borrowed. */
struct counters *counters_open(const struct demand *demand, const struct schedule *schedule,
                               struct driver *driver, struct open_failure *failure);
void counters_close(struct counters *counters);

enum reading {
    READ_ALL,
    READ_UNCORE, /* leaves the cores alone, whose counts carry over; unless there is nothing else */
    READ_AHEAD,  /* everything, but the next reading covers the same time again */
};

/* Fills the sample with what was counted since the last reading, then reopens counters that have
 * died. Allocates nothing. */
void counters_read(struct counters *counters, enum reading reading, struct sample *sample);

const struct grouping *counters_grouping(const struct counters *counters);
/* Monotonic times of the last reading, and of the last that included the cores (0: none yet). */
int64_t counters_last_read(const struct counters *counters);
int64_t counters_last_core_read(const struct counters *counters);
