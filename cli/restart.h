/* Replacing this process with a fresh one that goes on with its counts, which is the only cure for
 * CUDA's worst errors. */
#pragma once

#include "engine/stats.h"

/* Returns only if it fails. */
void restart_process(const struct snapshot *counts, char **argv, struct error *error);

/* If this process is such a replacement, gives the counts; otherwise NULL. */
struct snapshot *restart_take_counts(char **argv);
