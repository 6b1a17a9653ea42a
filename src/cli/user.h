/* The person who runs the program. */
#pragma once

#include "base/alloc.h"

/* The path of `name` in their configuration folder, which need not exist; NULL without a home. */
const char *user_config_path(struct arena *arena, const char *name);
