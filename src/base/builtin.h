/* The files of platforms/ and themes/, compiled in by build-aux/embed. */
#pragma once

struct builtin_file {
    const char *name; /* without folder or ".cfg"; NULL ends a list */
    const char *text;
};

extern const struct builtin_file builtin_platforms[];
extern const struct builtin_file builtin_themes[];
