/* Packs one unit's events into groups, learning what fits by asking. */
#pragma once

#include "sample/demand.h"

struct event_set {
    size_t *events;
    size_t count;
};

struct pack_problem {
    const struct demand *demand;
    struct event_set events; /* those of the demand that this unit counts */
    /* Whether these events can count at once. */
    bool (*fits)(void *context, const struct event_set *events);
    void *context;
};

struct packing {
    struct event_set *groups;
    size_t group_count;
    struct event_set left_out; /* refused, or with no room beside the anchors */
};

/* Every event ends up in a group or left out. Anchors are in every group if they fit together,
 * and each bundle is whole in some group if it fits beside them. */
struct packing pack_groups(const struct pack_problem *problem, struct arena *arena);

bool event_set_has(const struct event_set *set, size_t event);
