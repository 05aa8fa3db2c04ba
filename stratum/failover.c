#include "stratum/failover.h"

#include <math.h>

#include "stratum/pool.h"
#include "util/clock.h"
#include "util/memory.h"

/* How long a pool that has failed must stay up to be trusted again. */
static const double PROBATION_SECONDS = 5;
/* One that fails while mined is also shunned, for twice as long each time, since logging in proves
 * nothing about how it treats shares. It need not stay up for that: pools drop idle miners. */
static const double LONGEST_SHUNNING = 600;
/* The devices may still hold shares for a pool that we have just left. */
static const double LINGER_SECONDS = 1;

struct entry {
    struct pool pool;
    bool is_suspect; /* it has failed since it was last mined */
    unsigned letdowns;
    double shunned_until;
    double wanted_at; /* the latest time that it was */
};

struct failover {
    struct source source;
    struct pool_commons commons;
    int retries;
    uint64_t shares_limit;
    bool is_closed;

    struct entry *entries;
    size_t count, best;
    struct entry *active, *latest; /* `active` may be NULL; `latest` is the last that was not */
    double active_since;
    uint64_t client_generation;
    struct curl_waitfd *fds; /* room for each pool's socket and the engine's */
};

static struct entry *ranked(const struct failover *failover, size_t rank)
{
    return &failover->entries[(failover->best + rank) % failover->count];
}

static bool is_trusted(const struct entry *entry, double now)
{
    return !entry->is_suspect ||
           now >= fmax(entry->pool.ready_at + PROBATION_SECONDS, entry->shunned_until);
}

/* The best pool that is up and trusted; else the one being mined; else, unless a pool in good
 * standing is yet to be heard from, the one that is up and has let us down least. */
static struct entry *choose(const struct failover *failover, double now)
{
    struct entry *last_resort = NULL;
    bool any_untried = false;
    for (size_t rank = 0; rank < failover->count; rank++) {
        struct entry *entry = ranked(failover, rank);
        if (!pool_is_ready(&entry->pool))
            any_untried |= !entry->is_suspect;
        else if (is_trusted(entry, now))
            return entry;
        else if (!last_resort || entry->letdowns < last_resort->letdowns)
            last_resort = entry;
    }
    return any_untried ? NULL : last_resort;
}

static void activate(struct failover *failover, struct entry *entry, double now)
{
    if (entry == failover->active)
        return;
    failover->active = entry;
    failover->source.generation++;
    if (!entry)
        return;
    entry->is_suspect = false;
    failover->latest = entry;
    failover->active_since = now;
    const struct client *client = pool_client(&entry->pool);
    log_info(failover->commons.log, "Mining %s on %s", client->config->algo->name,
             endpoint_url(&client->endpoint).text);
}

static void turn_pools(struct failover *failover, double now)
{
    if (failover->active && now - failover->active_since > LONGEST_SHUNNING)
        failover->active->letdowns = 0;
    for (size_t i = 0; i < failover->count; i++) {
        struct entry *entry = &failover->entries[i];
        if (pool_turn(&entry->pool, now))
            continue;
        entry->is_suspect = true;
        if (entry != failover->active)
            continue;
        double seconds = ldexp(PROBATION_SECONDS, (int)fmin(entry->letdowns++, 16));
        entry->shunned_until = now + fmin(seconds, LONGEST_SHUNNING);
    }
}

/* Pools are wanted down to the first that is not suspect, and the active one always is. */
static void connect_wanted(struct failover *failover, double now)
{
    bool covered = false;
    for (size_t rank = 0; rank < failover->count; rank++) {
        struct entry *entry = ranked(failover, rank);
        if (!covered || entry == failover->active) {
            entry->wanted_at = now;
            pool_want(&entry->pool, now);
        } else if (now - entry->wanted_at > LINGER_SECONDS &&
                   pool_shares_in_flight(&entry->pool) == 0) {
            pool_close(&entry->pool);
            /* It gets a fresh hearing when it is next needed. */
            entry->is_suspect = entry->pool.is_unusable;
            entry->pool.failures = 0;
        }
        covered |= !entry->is_suspect;
    }
}

static enum pool_state state_of(const struct failover *failover, const struct entry *entry,
                                double now)
{
    if (entry == failover->active)
        return POOL_ACTIVE;
    if (entry->wanted_at < now && !entry->pool.is_unusable)
        return POOL_STANDBY;
    if (pool_is_ready(&entry->pool))
        return POOL_PROBATION;
    bool is_closed = pool_client(&entry->pool)->state == CLIENT_CLOSED;
    return is_closed && entry->is_suspect ? POOL_DOWN : POOL_CONNECTING;
}

static void follow_generation(struct failover *failover)
{
    if (!failover->active)
        return;
    uint64_t generation = pool_client(&failover->active->pool)->generation;
    failover->source.generation += generation != failover->client_generation;
    failover->client_generation = generation;
}

static void wait(struct source *source, int wake_fd, double seconds)
{
    struct failover *failover = (struct failover *)source;
    size_t fd_count = 0;
    failover->fds[fd_count++] = (struct curl_waitfd){.fd = wake_fd, .events = CURL_WAIT_POLLIN};
    for (size_t i = 0; i < failover->count; i++) {
        const struct client *client = pool_client(&failover->entries[i].pool);
        fd_count += client->ops->watch && client->ops->watch(client, &failover->fds[fd_count]);
    }
    net_wait(failover->commons.multi, failover->fds, fd_count, seconds);

    double now = clock_now();
    turn_pools(failover, now);
    activate(failover, choose(failover, now), now);
    follow_generation(failover);
    connect_wanted(failover, now);
    for (size_t i = 0; i < failover->count; i++)
        stats_set_pool_state(failover->commons.stats, i,
                             state_of(failover, &failover->entries[i], now));
}

static bool next_work(struct source *source, struct work *work)
{
    struct failover *failover = (struct failover *)source;
    if (!failover->active)
        return false;
    const struct pool *pool = &failover->active->pool;
    struct client *client = pool_client(pool);
    if (client->state != CLIENT_READY || !client->ops->next_work(client, work, clock_now()))
        return false;
    work->ticket.pool = pool->ledger.pool;
    work->ticket.client = pool->next_stop.protocol;
    return true;
}

static uint64_t shares_judged(const struct failover *failover)
{
    uint64_t count = 0;
    for (size_t i = 0; i < failover->count; i++) {
        const uint64_t *ended = failover->entries[i].pool.ledger.ended;
        count += ended[VERDICT_ACCEPTED] + ended[VERDICT_REJECTED];
    }
    return count;
}

/* A node that is away may keep a block in flight for ever, and must not hold up the other pools. */
static uint64_t verdicts_expected(const struct failover *failover)
{
    uint64_t count = 0;
    for (size_t i = 0; i < failover->count; i++)
        if (pool_is_ready(&failover->entries[i].pool))
            count += pool_shares_in_flight(&failover->entries[i].pool);
    return count;
}

uint64_t failover_shares_in_flight(const struct failover *failover)
{
    uint64_t count = 0;
    for (size_t i = 0; i < failover->count; i++)
        count += pool_shares_in_flight(&failover->entries[i].pool);
    return count;
}

bool failover_has_reached_limit(const struct failover *failover)
{
    return shares_judged(failover) >= failover->shares_limit;
}

static bool take_share(struct source *source, const struct share *share)
{
    struct failover *failover = (struct failover *)source;
    struct pool *pool = &failover->entries[share->ticket.pool].pool;
    bool within_limit =
        shares_judged(failover) + verdicts_expected(failover) < failover->shares_limit;
    bool taken = within_limit && pool_submit(pool, share, clock_now());
    follow_generation(failover);
    if (taken || !(failover->is_closed || failover_has_reached_limit(failover)))
        return taken;
    pool->shares_taken++;
    ledger_settle(&pool->ledger,
                  &(struct outcome){.verdict = VERDICT_WITHHELD, .reason = "the run is ending"});
    return true;
}

struct failover *failover_new(const struct failover_config *config)
{
    static const struct source_ops ops = {
        .next_work = next_work, .take_share = take_share, .wait = wait};
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct failover *failover = NEW(struct failover, 1);
    *failover = (struct failover){
        .source.ops = &ops,
        .commons = {.stats = config->stats,
                    .log = config->log,
                    .multi = must(curl_multi_init()),
                    .longest_back_off = config->longest_back_off,
                    .hide_difficulty = config->hide_difficulty},
        .retries = config->retries,
        .shares_limit = config->shares_limit,
        .entries = NEW(struct entry, config->pool_count),
        .count = config->pool_count,
        .fds = NEW(struct curl_waitfd, config->pool_count + 1),
    };
    for (size_t i = 0; i < failover->count; i++)
        pool_init(&failover->entries[i].pool, &failover->commons, &config->pools[i], i);
    failover->latest = failover->entries;
    return failover;
}

void failover_free(struct failover *failover)
{
    for (size_t i = 0; i < failover->count; i++)
        pool_free(&failover->entries[i].pool);
    curl_multi_cleanup(failover->commons.multi);
    curl_global_cleanup();
    free(failover->entries);
    free(failover->fds);
    free(failover);
}

struct source *failover_source(struct failover *failover)
{
    return &failover->source;
}

bool failover_has_given_up(const struct failover *failover)
{
    for (size_t i = 0; i < failover->count; i++) {
        const struct pool *pool = &failover->entries[i].pool;
        bool out_of_retries =
            failover->retries >= 0 && pool->failures > (unsigned)failover->retries;
        if (pool_is_ready(pool) || !(pool->is_unusable || out_of_retries))
            return false;
    }
    return true;
}

void failover_close(struct failover *failover)
{
    failover->is_closed = true;
}

void failover_prefer(struct failover *failover, size_t pool)
{
    struct entry *entry = &failover->entries[pool];
    failover->best = pool;
    entry->is_suspect = entry->pool.is_unusable;
    entry->pool.connect_at = 0;
}

void failover_set_url(struct failover *failover, const struct endpoint *endpoint,
                      struct url_login login)
{
    activate(failover, NULL, 0);
    pool_set_url(&failover->latest->pool, endpoint, login);
    failover_prefer(failover, failover->latest->pool.ledger.pool);
}
