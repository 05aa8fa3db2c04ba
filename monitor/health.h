/* Whether the rig is doing useful work: one judgement for /healthz, the metrics, the page and the
 * service manager. */
#pragma once

#include "engine/snapshot.h"

struct health {
    bool working;
    const char *state;   /* one word, for programs */
    const char *meaning; /* for people */
};

const struct health *health_of(const struct snapshot *snapshot);

/* Whether a restart would be no cure: the miner has hashed since the count in `hashes`, which is
 * brought up to date, or it has a good reason not to. */
bool health_is_alive(const struct snapshot *snapshot, uint64_t *hashes);
