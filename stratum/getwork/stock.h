/* Headers fetched ahead of need, how many more to fetch, and which were handed out already. */
#pragma once

#include "engine/work.h"
#include "stratum/getwork/offer.h"

enum { STOCK_MAX = 128, HEADERS_REMEMBERED = 16384, RECENT_WORKS = 8 };

/* One offer, and the headers that can still be made of it. */
struct lot {
    uint8_t header[HEADER_MAX];
    struct u256 target;
    struct ticket ticket;
    unsigned rolls_left; /* by a second each; Decred's extra data never runs out */
    double expires_at;
};

struct stock {
    const struct algo *algo;
    struct lot lots[STOCK_MAX]; /* oldest first */
    size_t count;
    unsigned works_per_lot; /* in the latest */

    json_t *handed_out[2];  /* sets of headers: the one being filled, and the one before */
    uint64_t extranonce;    /* Decred's */
    struct u256 first_root; /* the merkle root of the first header that was handed out */
    uint32_t first_nonce;   /* of each header with that root */
    struct work remainder;  /* the latest one's nonces below that, if range.count is not 0 */

    /* When each of the latest works expires; the engine has surely finished any before them. */
    double recent_expiry[RECENT_WORKS];
    size_t recent_count;
    double demand, demand_at; /* works a second, decaying since then */
};

/* `random` keeps this run's messages apart from those of other runs and other rigs. */
void stock_init(struct stock *stock, const struct algo *algo, uint64_t random);
void stock_free(struct stock *stock);

/* False if it has no header that is new to us. */
bool stock_add(struct stock *stock, const struct lot *lot);
bool stock_take(struct stock *stock, struct work *work, double now);
/* Drops the lots, but not the memory of what was handed out. */
void stock_clear(struct stock *stock);

/* Drops expired lots. True if work that was handed out has expired too, and can be replaced. */
bool stock_expire(struct stock *stock, double now);
/* How many requests should be in flight, if each takes `reply_seconds`. */
size_t stock_shortfall(const struct stock *stock, double reply_seconds, double now);
