/* Each command says on standard error why it fails. */
#pragma once

#include "cli/options.h"

enum exit_status command_monitor(const struct options *options);
enum exit_status command_list(const struct options *options);
