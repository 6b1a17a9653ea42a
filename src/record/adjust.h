/* Applies -m and --peak to a plan that has been read, before it is compiled. */
#pragma once

#include "record/reader.h"

bool plan_adjust(struct plan *plan, const struct reader_setup *setup, struct error *error);
