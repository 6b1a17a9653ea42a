/* A place in a recording as people type it: an offset, a time of day, a date and time, or a mark.
 */
#pragma once

#include "output/figure.h"

#include <stdint.h>

/* Offsets count from `start`, and a time of day is its first occurrence after `after`. Times are
 * local unless they end in Z or an offset. False if the text is none of those, and so a mark. */
bool moment_parse(const char *text, int64_t start, int64_t after, int64_t *time);

/* Local, as moment_parse takes it; or an offset, for a log that tells no date. */
struct short_text moment_text(int64_t time);
bool moment_has_date(int64_t time);
