#include "report/condition.h"

#include "base/quantity.h"
#include "output/figure.h"

#include <string.h>
#include <strings.h>

#define AMOUNT_SUFFIX "_bytes"

static void parse_subject(struct condition *condition, char *name)
{
    char *dot = strchr(name, '.');
    uint64_t socket;

    if (dot) {
        *dot = '\0';
        bool names_socket = !strncasecmp(name, "socket", 6) && parse_unsigned(name + 6, &socket) &&
                            socket < SOCKET_LIMIT;
        bool names_scope = names_socket || !strcasecmp(name, "total");

        *dot = '.';
        condition->scope = names_socket ? socket_scope((size_t)socket) : SCOPE_TOTAL;
        name = names_scope ? dot + 1 : name;
    }
    dot = strrchr(name, '.');

    size_t statistic = dot ? choice_find(statistic_names, dot + 1) : NOT_FOUND;
    char *suffix =
        name + strlen(name) - (strlen(name) > strlen(AMOUNT_SUFFIX) ? strlen(AMOUNT_SUFFIX) : 0);
    if (dot && statistic != NOT_FOUND) {
        *dot = '\0';
    } else if (!strcasecmp(suffix, AMOUNT_SUFFIX)) {
        *suffix = '\0';
        statistic = STATISTIC_AMOUNT;
    }
    condition->has_statistic = statistic != NOT_FOUND;
    condition->statistic = condition->has_statistic ? (enum statistic)statistic : STATISTIC_MEAN;
    condition->name = name;
}

bool condition_parse(struct condition *condition, struct arena *arena, const char *text,
                     struct error *error)
{
    const char *name = text + strspn(text, " ");
    size_t length = strcspn(name, " <>=");
    const char *at = name + length + strspn(name + length, " ");

    *condition = (struct condition){.text = text, .above = *at == '>'};
    if (!length || (*at != '<' && *at != '>'))
        return FAIL(error,
                    "'%s' is not a condition such as 'dram_total > 300GB/s' (mind the quotes)",
                    text);
    parse_subject(condition, arena_copy_n(arena, name, length));
    condition->or_equal = *++at == '=';
    at += condition->or_equal;
    at += strspn(at, " ");

    bool has_sign = *at == '+' || *at == '-';
    if (!parse_amount(at + has_sign, &condition->limit, &condition->unit, error))
        return false;
    condition->limit *= *at == '-' ? -1 : 1;
    condition->is_change = has_sign && !strcmp(condition->unit, "ratio");
    return !has_sign || condition->is_change ||
           FAIL(error, "in '%s' a sign means a change, which is given in %%", text);
}

/* The limit in a figure's own unit; NaN if it is of another kind. */
static double limit_in(const struct condition *condition, const char *unit)
{
    if (!*condition->unit || !strcmp(condition->unit, unit))
        return condition->limit;
    if (!strcmp(condition->unit, "s") && !strcmp(unit, "ns"))
        return condition->limit * 1e9;
    return !strcmp(condition->unit, "ratio") && *unit == '%' ? condition->limit * 100 : NAN;
}

static enum verdict judge(const struct condition *condition, double number, double limit)
{
    if (isnan(number) || isnan(limit))
        return VERDICT_UNDECIDED;
    if (number == limit)
        return condition->or_equal ? VERDICT_YES : VERDICT_NO;
    return (number > limit) == condition->above ? VERDICT_YES : VERDICT_NO;
}

static size_t find_in_plan(const struct condition *condition, const struct plan *plan)
{
    for (size_t m = 0; m < plan->metric_count; m++)
        if (!strcasecmp(plan->metrics[m].info.name, condition->name))
            return m;
    return NOT_FOUND;
}

static bool wrong_unit(const struct condition *condition, const char *unit, struct error *error)
{
    return FAIL(error, "the unit of that figure is '%s', not '%s'", unit,
                !strcmp(condition->unit, "ratio") ? "%" : condition->unit);
}

bool condition_fits_plan(const struct condition *condition, const struct plan *plan,
                         struct error *error)
{
    size_t metric = find_in_plan(condition, plan);
    struct suggestion suggestion = {.typed = condition->name};

    if (condition->has_statistic || condition->is_change)
        return FAIL(error, "one sample has no amount, statistic or change");
    if (condition->scope >= unit_scope(plan, 0))
        return FAIL(error, "this machine has no such socket");
    for (size_t m = 0; m < plan->metric_count; m++)
        suggestion_offer(&suggestion, plan->metrics[m].info.name);
    if (metric == NOT_FOUND)
        return FAIL(error, "'%s' is not being measured%s", condition->name,
                    suggestion_hint(&suggestion));
    return !isnan(limit_in(condition, plan->metrics[metric].info.unit)) ||
           wrong_unit(condition, plan->metrics[metric].info.unit, error);
}

enum verdict condition_on_frame(const struct condition *condition, const struct frame *frame)
{
    size_t metric = find_in_plan(condition, frame->plan);

    if (metric == NOT_FOUND)
        return VERDICT_UNDECIDED;
    return judge(condition, frame_value(frame, condition->scope, metric).number,
                 limit_in(condition, frame->plan->metrics[metric].info.unit));
}

struct value change_between(struct value before, struct value after)
{
    double change =
        after.number == before.number ? 0 : (after.number - before.number) / fabs(before.number);

    return isfinite(change) ? (struct value){change, before.quality | after.quality}
                            : UNKNOWN_VALUE;
}

static bool find_figure(const struct condition *condition, const struct summary *summary,
                        struct value *value, const char **unit, struct error *error)
{
    const struct summary_metric *metric = summary_find(summary, condition->name);
    bool is_elapsed = !strcasecmp(condition->name, "elapsed");
    bool is_amount = condition->statistic == STATISTIC_AMOUNT;
    struct suggestion suggestion = {.typed = condition->name};

    if (!is_elapsed && (!metric || (is_amount && !metric_has_amount(metric)))) {
        for (size_t m = 0; !metric && m < summary->metric_count; m++)
            suggestion_offer(&suggestion, summary->metrics[m].name);
        return FAIL(error, "%s has no such figure%s", summary->name, suggestion_hint(&suggestion));
    }
    *unit = is_elapsed ? "s" : is_amount ? "B" : metric->unit;
    *value = is_elapsed ? summary_elapsed(summary)
                        : summary_figure(summary, metric, condition->scope, condition->statistic);
    if (!value_is_known(*value))
        return FAIL(error, "%s has no value for it", summary->name);
    return !(value->quality & QUALITY_HOLED) ||
           FAIL(error, "part of it is missing from %s", summary->name);
}

enum verdict condition_on_summary(const struct condition *condition, const struct summary *before,
                                  const struct summary *summary, struct error *account)
{
    struct value value;
    struct value base;
    const char *unit;

    if (!find_figure(condition, summary, &value, &unit, account) ||
        (condition->is_change && !find_figure(condition, before, &base, &unit, account)))
        return VERDICT_UNDECIDED;
    if (condition->is_change) {
        double change = change_between(base, value).number;

        if (isnan(change))
            error_set(account, "it was 0 in %s", before->name);
        else
            error_set(account, "it changed by %+.1f%%", 100 * change);
        return judge(condition, change, condition->limit);
    }
    if (isnan(limit_in(condition, unit)))
        wrong_unit(condition, unit, account);
    else
        error_set(account, "it is %s", figure_text(figure_of(value, unit, false)).text);
    return judge(condition, value.number, limit_in(condition, unit));
}
