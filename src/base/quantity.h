/* Quantities as people type them: any letter case, an optional space, a decimal point or comma. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* "0.5", "10ms", "2 s", "5min", "1h"; gives nanoseconds. */
bool parse_duration(const char *string, int64_t *duration, struct error *error);

/* "460.8GB/s", "12 GiB/s", "1.2e12 B/s"; gives bytes per second, above 0. */
bool parse_bandwidth(const char *string, double *bytes_per_second, struct error *error);

/* "100MB", "2 GiB", "10M". */
bool parse_size(const char *string, double *bytes, struct error *error);

/* A bandwidth, a size, a time, a percentage or a bare number, none below 0. `unit` becomes the base
 * unit that it is given in: "B/s", "B", "s", "ratio" or "". */
bool parse_amount(const char *string, double *amount, const char **unit, struct error *error);

/* The whole string as a decimal or 0x-hexadecimal number. */
bool parse_unsigned(const char *string, uint64_t *number);
