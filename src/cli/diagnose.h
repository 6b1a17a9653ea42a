/* Finds the real cause of a failure to count, and the command that mends it. */
#pragma once

#include "metric/catalog.h"
#include "sample/planner.h"

/* For a machine with none of the usual metrics. The text begins "no supported PMU". */
void diagnose_no_counters(struct catalog *catalog, struct error *error);
void diagnose_open_failure(const struct open_failure *failure, struct error *error);
