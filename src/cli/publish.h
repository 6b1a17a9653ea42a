/* Where a report goes, and the verdict of --fail-if on it. */
#pragma once

#include "cli/options.h"
#include "report/report.h"

/* Opens -o FILE, or else a copy of the `usual` descriptor. -1 on failure. */
int publish_open(const struct options *options, int usual, struct error *error);

/* When there is nothing to report. An empty file would only be in the next run's way. */
void publish_abandon(const struct options *options, int descriptor);

/* Closes the descriptor. Says on standard error what fails. */
enum exit_status publish(const struct options *options, const struct report *report,
                         int descriptor);
