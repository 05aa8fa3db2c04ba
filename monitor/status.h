/* The snapshot as JSON, for scripts and the status page. What is unknown is null. It leaves out
 * logins, since anyone who can connect may read it. */
#pragma once

#include <stdio.h>

#include "engine/snapshot.h"

void status_write(FILE *out, const struct snapshot *snapshot);
