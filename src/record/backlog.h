/* The latest raw samples, kept for a snapshot. */
#pragma once

#include "record/writer.h"

enum { BACKLOG_SAMPLES = 600 };

struct backlog_entry {
    struct plan *plan;
    struct sample *sample;
};

/* A zeroed backlog is empty. */
struct backlog {
    struct backlog_entry entries[BACKLOG_SAMPLES];
    size_t next, count;
};

/* Copies the sample, and holds its plan. */
void backlog_add(struct backlog *backlog, struct plan *plan, const struct sample *sample);
/* Writes the newest `most`, oldest first. */
void backlog_write(const struct backlog *backlog, size_t most, struct writer *writer);
void backlog_done(struct backlog *backlog);
