/* The snapshot in Prometheus's text format. */
#pragma once

#include <stdio.h>

#include "engine/snapshot.h"

void metrics_write(FILE *out, const struct snapshot *snapshot);
