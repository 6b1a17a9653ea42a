/* The FIFO through which other programs drop marks, one to a line. */
#pragma once

#include "base/error.h"
#include "sample/sample.h"

struct mark_fifo {
    int descriptor;   /* -1 for none */
    const char *made; /* its path, if it is ours to remove */
    struct mark next;
    size_t length;
};

/* Makes it if need be. Call mark_fifo_close either way. */
bool mark_fifo_open(struct mark_fifo *fifo, const char *path, struct error *error);
void mark_fifo_close(struct mark_fifo *fifo);
/* Never waits. A name that is too long is cut. */
bool mark_fifo_take(struct mark_fifo *fifo, struct mark *mark);
