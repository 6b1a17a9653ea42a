/* A value in the units that people read. */
#pragma once

#include "metric/value.h"

struct figure {
    char mark[2];    /* a caveat's mark, or "" */
    char digits[24]; /* "--" for an unknown value */
    char unit[48];
};

/* A multiple of a base unit, such as GB/s. */
struct multiple {
    double size;
    const char *prefix;
};

/* The multiple in which a number of this unit has one to three whole digits. */
struct multiple multiple_for(double number, const char *unit, bool binary);

struct figure figure_in(struct value value, const char *unit, struct multiple multiple);
struct figure figure_of(struct value value, const char *unit, bool binary);

/* Such a unit is left out beside the metric's name. */
bool unit_repeats_name(const char *unit);

struct short_text {
    char text[80];
};

/* "~364.6 GB/s", "31%". */
struct short_text figure_text(struct figure figure);
/* "1.0 s", "250 ms", "2 min". */
struct short_text duration_text(double seconds);
