/* Decides which groups supply each event of a formula.
 *
 * On each unit, those that hold all of the formula's events there: the two sides of a ratio then
 * cover the same moments, while an event that stands alone draws on every group that repeats it.
 * Where no group holds them all, any group with the event will do. A type of core that lacks one of
 * the events supplies none.
 */
#pragma once

#include "metric/plan.h"

struct operand_binder;

/* It lives in `scratch`. */
struct operand_binder *operand_binder_new(struct plan *plan, struct arena *scratch);

/* Turns the `slot` of one formula's leaves from events into operands of the plan, and notes for
 * each unit whether it counts all of those events. */
void operands_bind(struct operand_binder *binder, struct expr *const *leaves, size_t leaf_count,
                   bool *unit_has_all);
