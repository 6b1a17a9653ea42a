/* The latest raw samples, kept for a snapshot or a trigger. */
#pragma once

#include "record/writer.h"

struct backlog_entry {
    struct plan *plan;
    struct sample *sample;
};

/* Set the capacity; the rest starts zeroed. */
struct backlog {
    size_t capacity;
    struct backlog_entry *entries;
    size_t next, count;
};

/* Copies the sample, and holds its plan. */
void backlog_add(struct backlog *backlog, struct plan *plan, const struct sample *sample);
/* Writes the newest `most`, oldest first, but for those that end before a monotonic time. */
void backlog_write(const struct backlog *backlog, size_t most, int64_t since,
                   struct writer *writer);
void backlog_done(struct backlog *backlog);
