/* Works out which machine a log is from, and a plan whose groups are the log's rows. */
#pragma once

#include "record/reader.h"

/* One kind of row, with what it holds in the sample being gathered. */
struct log_column {
    const char *event, *label, *unit;
    bool is_present;
    double value, share, running;
};

struct log_binding;

/* Borrows the columns, of which those present count. `interval` may be 0 for unknown. On success
 * `message` holds what had to be assumed, or is empty. */
struct log_binding *log_binding_new(struct log_column *const *columns, size_t count,
                                    const struct reader_setup *setup, int64_t interval,
                                    struct error *message);
void log_binding_free(struct log_binding *binding);

struct plan *log_binding_plan(const struct log_binding *binding);
/* The run time of a row that is known to be one counter; or 0. */
int64_t log_binding_elapsed(const struct log_binding *binding);
/* The sample's interval must be set. */
void log_binding_fill(const struct log_binding *binding, struct sample *sample);
