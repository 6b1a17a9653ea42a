#include "metric/operand.h"

#include <string.h>

struct event_index {
    struct tap *taps; /* every place where the event is counted */
    size_t tap_count;
    size_t *operands; /* made for it so far */
    size_t operand_count;
    size_t bound; /* its operand in the formula at hand */
    bool listed;
};

struct unit_tally {
    size_t events;     /* of the formula at hand */
    size_t last_event; /* plus 1 */
    bool has_whole_group;
};

struct operand_binder {
    struct plan *plan;
    struct arena *scratch;
    struct event_index *events;
    struct unit_tally *units;
    size_t *group_events;
    struct tap *chosen;
    size_t *formula_events;
    size_t formula_event_count;
    size_t cores_need; /* core units with fewer of the formula's events are left out */
};

struct operand_binder *operand_binder_new(struct plan *plan, struct arena *scratch)
{
    const struct grouping *grouping = &plan->grouping;
    struct operand_binder *binder = arena_alloc(scratch, 1, sizeof *binder);

    *binder = (struct operand_binder){
        .plan = plan,
        .scratch = scratch,
        .events = arena_alloc(scratch, plan->event_count, sizeof *binder->events),
        .units = arena_alloc(scratch, grouping->unit_count, sizeof *binder->units),
        .group_events = arena_alloc(scratch, grouping->group_count, sizeof(size_t)),
        .chosen = arena_alloc(scratch, grouping->word_count, sizeof *binder->chosen),
        .formula_events = arena_alloc(scratch, plan->event_count, sizeof(size_t)),
    };
    for (size_t g = 0; g < grouping->group_count; g++) {
        const struct group *group = &grouping->groups[g];

        for (size_t i = 0; i < group->event_count; i++) {
            struct event_index *event = &binder->events[group->events[i]];

            *ARENA_PUSH(scratch, event->taps, event->tap_count) =
                (struct tap){g, group->row + ROW_COUNTS + i};
        }
    }
    return binder;
}

static void tally_formula(struct operand_binder *binder)
{
    const struct grouping *grouping = &binder->plan->grouping;
    size_t core_events = 0;

    memset(binder->units, 0, grouping->unit_count * sizeof *binder->units);
    memset(binder->group_events, 0, grouping->group_count * sizeof *binder->group_events);
    for (size_t i = 0; i < binder->formula_event_count; i++) {
        const struct event_index *event = &binder->events[binder->formula_events[i]];
        bool on_cores = false;

        for (size_t t = 0; t < event->tap_count; t++) {
            size_t unit = grouping->groups[event->taps[t].group].unit;

            binder->group_events[event->taps[t].group]++;
            binder->units[unit].events += binder->units[unit].last_event != i + 1;
            binder->units[unit].last_event = i + 1;
            on_cores |= grouping->units[unit].per_cpu;
        }
        core_events += on_cores;
    }
    binder->cores_need = 0;
    for (size_t g = 0; g < grouping->group_count; g++) {
        size_t unit = grouping->groups[g].unit;

        binder->units[unit].has_whole_group |=
            binder->group_events[g] == binder->units[unit].events;
        if (grouping->units[unit].per_cpu && binder->units[unit].events == core_events)
            binder->cores_need = core_events;
    }
}

static size_t make_operand(struct operand_binder *binder, size_t index)
{
    struct plan *plan = binder->plan;
    struct event_index *event = &binder->events[index];
    struct operand operand = {.event = index};

    for (size_t t = 0; t < event->tap_count; t++) {
        size_t group = event->taps[t].group;
        size_t unit = plan->grouping.groups[group].unit;
        const struct unit_tally *tally = &binder->units[unit];

        if (plan->grouping.units[unit].per_cpu && tally->events < binder->cores_need)
            continue;
        if (!tally->has_whole_group || binder->group_events[group] == tally->events)
            binder->chosen[operand.tap_count++] = event->taps[t];
    }

    size_t bytes = operand.tap_count * sizeof *operand.taps;
    for (size_t i = 0; i < event->operand_count; i++) {
        const struct operand *twin = &plan->operands[event->operands[i]];

        if (twin->tap_count == operand.tap_count && !memcmp(twin->taps, binder->chosen, bytes))
            return event->operands[i];
    }
    operand.taps = memcpy(arena_alloc(&plan->arena, bytes, 1), binder->chosen, bytes);
    *ARENA_PUSH(binder->scratch, event->operands, event->operand_count) = plan->operand_count;
    *ARENA_PUSH(&plan->arena, plan->operands, plan->operand_count) = operand;
    return plan->operand_count - 1;
}

void operands_bind(struct operand_binder *binder, struct expr *const *leaves, size_t leaf_count,
                   bool *unit_has_all)
{
    binder->formula_event_count = 0;
    for (size_t i = 0; i < leaf_count; i++) {
        struct event_index *event = &binder->events[leaves[i]->slot];

        if (!event->listed)
            binder->formula_events[binder->formula_event_count++] = leaves[i]->slot;
        event->listed = true;
    }
    tally_formula(binder);
    for (size_t i = 0; i < binder->formula_event_count; i++) {
        struct event_index *event = &binder->events[binder->formula_events[i]];

        event->bound = make_operand(binder, binder->formula_events[i]);
        event->listed = false;
    }
    for (size_t i = 0; i < leaf_count; i++)
        leaves[i]->slot = binder->events[leaves[i]->slot].bound;
    for (size_t u = 0; u < binder->plan->grouping.unit_count; u++)
        unit_has_all[u] = binder->units[u].events == binder->formula_event_count;
}
