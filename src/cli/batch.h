/* Prints a feed on standard output until it ends or a signal arrives. */
#pragma once

#include "cli/options.h"
#include "output/feed.h"

/* With `silent`, only keeps the feed going. False if the output cannot be written. */
bool batch_run(struct feed *feed, const struct options *options, bool silent, struct error *error);

/* Writes the text to standard output and empties it. Gives up quietly on a signal to exit. */
bool print_text(struct text *text, struct error *error);
