/* The text API's read-only replies, in ccminer's format: KEY=value;KEY=value| for each record.
 * Some readers find keys by substring and others by position, so add none and move none. */
#pragma once

#include <stdio.h>

#include "engine/snapshot.h"
#include "monitor/api_request.h"

/* Writes nothing for a control command, or for a pool that there is not. */
void api_report(FILE *out, const struct api_request *request, const struct snapshot *snapshot);
