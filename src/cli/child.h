/* A measured command, which starts as if this program were not there. */
#pragma once

#include "base/error.h"

#include <signal.h>
#include <sys/resource.h>

struct child {
    char **words;
    bool as_root;
    int signals; /* readable when child_has_ended should be asked */
    bool was_interrupted;
    int status; /* as a shell gives it */

    /* As this program found them. */
    sigset_t mask;
    struct sigaction on_child;
    struct rlimit descriptors;

    pid_t id;
    int gate;
};

/* Before any counter or thread. The signals that it passes on stay blocked for good. */
bool child_init(struct child *child, char **words, bool as_root, struct error *error);

/* Forks a process that waits. Then either child_release or child_abandon must follow. */
bool child_prepare(struct child *child, struct error *error);
/* On failure the process is gone, and the status is set. */
bool child_release(struct child *child, struct error *error);
void child_abandon(struct child *child);

/* Passes on the signals that have come. */
bool child_has_ended(struct child *child);
