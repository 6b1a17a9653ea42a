#include "record/backlog.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void forget(struct backlog_entry *entry)
{
    plan_release(entry->plan);
    free(entry->sample);
}

void backlog_add(struct backlog *backlog, struct plan *plan, const struct sample *sample)
{
    struct backlog_entry *entry = &backlog->entries[backlog->next];

    if (entry->plan != plan) {
        forget(entry);
        *entry = (struct backlog_entry){plan_hold(plan), sample_new(&plan->grouping)};
    }
    memcpy(entry->sample, sample, sample_size(&plan->grouping));
    backlog->next = (backlog->next + 1) % BACKLOG_SAMPLES;
    backlog->count = MIN(backlog->count + 1, BACKLOG_SAMPLES);
}

void backlog_write(const struct backlog *backlog, size_t most, struct writer *writer)
{
    for (size_t age = MIN(most, backlog->count); age; age--) {
        const struct backlog_entry *entry =
            &backlog->entries[(backlog->next + BACKLOG_SAMPLES - age) % BACKLOG_SAMPLES];

        writer_add(writer, entry->plan, entry->sample);
    }
}

void backlog_done(struct backlog *backlog)
{
    for (size_t i = 0; i < backlog->count; i++)
        forget(&backlog->entries[i]);
}
