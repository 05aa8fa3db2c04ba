/* How many indexes to give a device at once: enough to keep it busy, few enough that it soon
 * leaves a dead job and that the candidates fit. */
#pragma once

#include <stdint.h>

/* What the operator may set. Zeroed, everything is automatic. */
struct launch_settings {
    const char *variant; /* by name */
    double seconds;      /* that a scan should last */
    double intensity;    /* log2 of a scan's indexes, in place of `seconds` */
};

/* A device's recent speed on one kernel. Zero-initialise it. */
struct pace {
    double hashes, seconds; /* sums in which old scans fade */
};

void pace_record(struct pace *pace, uint64_t hashes, double seconds);

/* At least 1. */
uint64_t pace_indexes_in(const struct pace *pace, double seconds);
uint64_t pace_next_size(const struct pace *pace, const struct launch_settings *settings,
                        double candidate_odds);
