/* The values of perf's #literals for a whole machine. */
#pragma once

#include "base/error.h"
#include "host/host.h"

/* False for an unknown name. The value is NaN where this machine does not tell. */
bool literal_value(struct host *host, const char *name, double *value, struct error *error);
