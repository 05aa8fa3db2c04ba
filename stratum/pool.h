/* One entry in the list of pools: keeps its client connected while it is wanted, follows its
 * redirects, and backs off when it fails. */
#pragma once

#include "stratum/client.h"

/* What all the pools share. Immutable. */
struct pool_commons {
    struct stats *stats;
    const struct log *log;
    CURLM *multi;
    double longest_back_off;
    bool hide_difficulty;
};

struct pool {
    const struct pool_commons *commons;
    struct pool_config config;
    struct url_login new_login; /* owned: what pool_set_url has put in `config` */
    struct ledger ledger;
    uint64_t shares_taken;

    /* By protocol: a getwork server may move us to stratum while its own shares are in flight. */
    struct client *clients[2];
    struct endpoint next_stop; /* the configured one, unless we were redirected */
    double connect_at, ready_at;
    uint64_t accepted_before; /* this connection */

    unsigned failures; /* in a row */
    unsigned moves;    /* in a row */
    bool is_unusable;
};

void pool_init(struct pool *pool, const struct pool_commons *commons,
               const struct pool_config *config, unsigned position);
void pool_free(struct pool *pool);

/* Its name, url, user and algo, for the statistics. */
struct pool_stats pool_describe(const struct pool_config *config);

/* The client that is, or would next be, connected. */
struct client *pool_client(const struct pool *pool);
bool pool_is_ready(const struct pool *pool);
uint64_t pool_shares_in_flight(const struct pool *pool);

/* Lets its clients work. False if the connection has just failed. */
bool pool_turn(struct pool *pool, double now);
/* Connects, unless it is connected or backing off. */
void pool_want(struct pool *pool, double now);
void pool_close(struct pool *pool);

bool pool_submit(struct pool *pool, const struct share *share, double now);

/* Points it at another stratum server for good. It takes the strings of `login`. */
void pool_set_url(struct pool *pool, const struct endpoint *endpoint, struct url_login login);
