#include "sample/sample.h"

#include "base/alloc.h"

size_t sample_size(const struct grouping *grouping)
{
    return sizeof(struct sample) + grouping->word_count * sizeof(double);
}

struct sample *sample_new(const struct grouping *grouping)
{
    return xcalloc(1, sample_size(grouping));
}

void sample_add(struct sample *sum, const struct sample *later, const struct grouping *grouping)
{
    sum->time = later->time;
    sum->monotonic = later->monotonic;
    sum->interval += later->interval;
    for (size_t g = 0; g < grouping->group_count; g++) {
        const struct group *group = &grouping->groups[g];
        const double *from = later->words + group->row;
        double *to = sum->words + group->row;
        unsigned flags = (unsigned)to[ROW_FLAGS] | (unsigned)from[ROW_FLAGS];

        for (size_t w = 0; w < ROW_COUNTS + group->event_count; w++)
            to[w] += from[w];
        to[ROW_FLAGS] = flags;
    }
}
