/* The demo machine's real plan, with counts that a test writes by hand. */
#pragma once

#include "cli/meter.h"
#include "metric/frame.h"

struct fixture {
    struct subject subject;
    struct meter meter;
    struct sample *sample; /* of one second, with no group read */
    struct frame *frame;
};

void fixture_init(struct fixture *fixture, const char *metrics);
void fixture_done(struct fixture *fixture);

/* Fills the socket's group that holds the first event named. `counts` is like "a=1 b=2.5e9". */
double *fixture_count(struct fixture *fixture, size_t socket, double running_seconds,
                      const char *counts);
/* Evaluates the sample. */
struct value fixture_value(struct fixture *fixture, size_t scope, const char *metric);
