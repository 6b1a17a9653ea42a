/* Where samples come from, as the screen and the batch formats see it. */
#pragma once

#include "metric/plan.h"

enum feed_state { FEED_RUNNING, FEED_ENDED, FEED_FAILED };

enum feed_request {
    REQUEST_INTERVAL = 1 << 0, /* follow a change of `interval` */
    REQUEST_SNAPSHOT = 1 << 1,
    REQUEST_RECORDING = 1 << 2, /* start or stop it */
    REQUEST_METRICS = 1 << 3,   /* follow a change of `wanted` */
    REQUEST_END = 1 << 4,
};

struct feed {
    /* The next sample, of `plan`, valid until the next call. NULL if there is none for now. */
    const struct sample *(*next)(struct feed *feed);
    /* Takes effect once the waiting samples have been taken. */
    void (*request)(struct feed *feed, enum feed_request request);
    /* Whether wanting these groups, a list that ends with NULL, would add any metric. */
    bool (*offers)(struct feed *feed, const char *const *groups);

    int wakeup; /* readable when `next` may have more */
    enum feed_state state;
    struct plan *plan;
    int64_t interval;
    const char *const *wanted; /* groups to measure besides the usual metrics; may be NULL */
    const char *recording;     /* the file's name while there is one */
    const char *activity;      /* what a simulation is showing, or NULL */

    /* The outcome of a request, or the cause of FEED_FAILED. Whoever shows it clears the flag. */
    struct error notice;
    bool has_notice, notice_is_failure;
};
