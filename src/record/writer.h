/* Writes a recording: JSON lines in gzip members that each decode alone. */
#pragma once

#include "metric/plan.h"

struct writer;

/* `path` "-" is standard output. An existing file is refused unless `overwrite` is set. */
struct writer *writer_create(const char *path, bool overwrite, struct error *error);
/* Makes a new file in `folder` (NULL: the current one), named by `stem` and the time. */
struct writer *writer_create_dated(const char *folder, const char *stem, struct error *error);

const char *writer_path(const struct writer *writer);

/* Once a write has failed, these do nothing and return false. A sample reaches the file within a
 * second, provided that the next one comes as promptly as this one did. */
bool writer_add(struct writer *writer, const struct plan *plan, const struct sample *sample);

/* Ends the recording and frees the writer. False if any write has failed. */
bool writer_close(struct writer *writer, struct error *error);
