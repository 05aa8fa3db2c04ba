/* The network source: a list of pools, mined as one. It mines the best pool that works. */
#pragma once

#include "engine/source.h"
#include "engine/stats.h"
#include "stratum/config.h"
#include "util/log.h"

struct failover_config {
    const struct pool_config *pools; /* best first; must outlive the source */
    size_t pool_count;
    struct stats *stats;
    const struct log *log;
    int retries; /* -1 for ever */
    double longest_back_off;
    uint64_t
        shares_limit; /* of accepted and rejected shares in this process; UINT64_MAX for none */
    bool hide_difficulty;
};

struct failover;

struct failover *failover_new(const struct failover_config *config);
/* Settles whatever is still in flight. */
void failover_free(struct failover *failover);

struct source *failover_source(struct failover *failover);

/* Every pool is unusable, or has used up its retries. */
bool failover_has_given_up(const struct failover *failover);
bool failover_has_reached_limit(const struct failover *failover);
uint64_t failover_shares_in_flight(const struct failover *failover);

/* From now on it takes every share, and withholds those that it cannot send at once. */
void failover_close(struct failover *failover);

/* Makes this pool the best; the others follow it in turn. */
void failover_prefer(struct failover *failover, size_t pool);
/* Points the current pool at another stratum server. It takes the strings of `login`. */
void failover_set_url(struct failover *failover, const struct endpoint *endpoint,
                      struct url_login login);
