/* The configuration file. uncoretop.cfg(5) has its settings. */
#pragma once

#include "cli/options.h"

/* Reads the system's file and then the user's, or only the one that the options name. */
bool config_read_into(struct options *options, struct error *error);

/* Changes these settings in the user's file, atomically, and leaves the rest of its text as it is.
 * `outcome` says where, or why not. */
bool config_save(const struct options *options, const struct preferences *preferences,
                 int64_t interval, struct error *outcome);
