#include "record/adjust.h"

#include <string.h>
#include <strings.h>

static bool is_named(const struct metric_info *info, const char *name)
{
    return !strcasecmp(info->name, name) ||
           (info->shown && (!strcasecmp(name, "all") || !strcasecmp(name, "default") ||
                            names_find(&info->groups, name) != NOT_FOUND));
}

static bool not_recorded(const struct plan *plan, const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};

    for (size_t m = 0; m < plan->metric_count; m++)
        suggestion_offer(&suggestion, plan->metrics[m].info.name);
    return FAIL(error, "it has no metric or group '%s'%s", name, suggestion_hint(&suggestion));
}

/* The named ones move to the front, in the order asked for, and the rest are hidden. */
static bool show_only(struct plan *plan, const struct names *names, struct error *error)
{
    size_t shown = 0;

    for (size_t n = 0; n < names->count; n++) {
        bool found = false;

        for (size_t m = 0; m < plan->metric_count; m++) {
            const struct plan_metric metric = plan->metrics[m];

            if (!is_named(&metric.info, names->items[n]))
                continue;
            found = true;
            if (m < shown)
                continue;
            memmove(&plan->metrics[shown + 1], &plan->metrics[shown], (m - shown) * sizeof metric);
            plan->metrics[shown++] = metric;
        }
        if (!found)
            return not_recorded(plan, names->items[n], error);
    }
    for (size_t m = 0; names->count && m < plan->metric_count; m++)
        plan->metrics[m].info.shown = m < shown;
    return true;
}

static struct metric_info *metric_named(struct plan *plan, struct metric_info fresh)
{
    size_t index = plan_find_metric(plan, fresh.name);

    if (index != NOT_FOUND)
        return &plan->metrics[index].info;
    fresh.description = "";
    fresh.scale = 1;
    fresh.shown = true;
    names_add(&fresh.groups, &plan->arena, "dram");
    struct plan_metric *metric = ARENA_PUSH(&plan->arena, plan->metrics, plan->metric_count);
    metric->info = fresh;
    return &metric->info;
}

static void replace_peak(struct plan *plan, double peak)
{
    struct metric_info *info = metric_named(
        plan, (struct metric_info){
                  .name = "dram_peak", .title = "DRAM peak", .unit = "B/s", .kind = KIND_RATE});

    info->formula = arena_format(&plan->arena, "%.0f", peak);
    info->origin = "given";
    info->quality = 0;
    metric_named(plan, (struct metric_info){.name = "dram_utilization",
                                            .title = "DRAM utilization",
                                            .unit = "ratio",
                                            .kind = KIND_RATIO})
        ->formula = "d_ratio(dram_total, dram_peak)";
}

bool plan_adjust(struct plan *plan, const struct reader_setup *setup, struct error *error)
{
    if (setup->peak > 0 && plan->machine.merged)
        return FAIL(error, "--peak is for one socket, and this does not tell how many there are");
    if (setup->peak > 0 && plan_find_metric(plan, "dram_total") != NOT_FOUND)
        replace_peak(plan, setup->peak);
    return show_only(plan, &setup->metrics, error);
}
