#include "stratum/pool.h"

#include <math.h>
#include <string.h>

#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

static const double FIRST_BACK_OFF = 0.25;
/* A connection that has lasted this long, or had a share accepted, wipes the slate. */
static const double SOUND_AFTER_SECONDS = 60;

enum { REJECTS_IN_A_ROW_MAX = 16, MOVES_IN_A_ROW_MAX = 4 };

struct pool_stats pool_describe(const struct pool_config *config)
{
    struct pool_stats names = {.algo = config->algo};
    if (config->name)
        TEXT_COPY(names.name, config->name);
    else
        snprintf(names.name, sizeof names.name, "%s:%u", config->endpoint.host,
                 config->endpoint.port);
    TEXT_COPY(names.url, endpoint_url(&config->endpoint).text);
    if (config->endpoint.protocol == PROTOCOL_STRATUM)
        TEXT_COPY(names.user, config->user);
    return names;
}

static struct client *new_client(struct pool *pool, const struct client_ops *ops)
{
    struct client *client = must(calloc(1, ops->size));
    *client = (struct client){.ops = ops,
                              .config = &pool->config,
                              .endpoint = pool->config.endpoint,
                              .log = pool->commons->log,
                              .ledger = &pool->ledger,
                              .multi = pool->commons->multi};
    return client;
}

void pool_init(struct pool *pool, const struct pool_commons *commons,
               const struct pool_config *config, unsigned position)
{
    *pool = (struct pool){
        .commons = commons,
        .config = *config,
        .ledger = {.stats = commons->stats,
                   .log = commons->log,
                   .pool = position,
                   .hide_difficulty = commons->hide_difficulty,
                   .password = config->password},
        .next_stop = config->endpoint,
    };
    pool->clients[PROTOCOL_STRATUM] = new_client(pool, &stratum_client);
    pool->clients[PROTOCOL_HTTP] =
        new_client(pool, config->coinbase_address ? &solo_client : &getwork_client);
}

void pool_free(struct pool *pool)
{
    pool_close(pool);
    for (size_t i = 0; i < COUNT_OF(pool->clients); i++) {
        if (pool->clients[i]->ops->destroy)
            pool->clients[i]->ops->destroy(pool->clients[i]);
        free(pool->clients[i]);
    }
    url_login_free(&pool->new_login);
}

struct client *pool_client(const struct pool *pool)
{
    return pool->clients[pool->next_stop.protocol];
}

bool pool_is_ready(const struct pool *pool)
{
    return pool_client(pool)->state == CLIENT_READY;
}

uint64_t pool_shares_in_flight(const struct pool *pool)
{
    uint64_t count = pool->shares_taken;
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        count -= pool->ledger.ended[i];
    return count;
}

void pool_want(struct pool *pool, double now)
{
    struct client *client = pool_client(pool);
    if (client->state != CLIENT_CLOSED || pool->is_unusable || now < pool->connect_at)
        return;
    log_line(client->log, pool->failures > 0 ? LEVEL_DEBUG : LEVEL_INFO, "Connecting to %s for %s",
             endpoint_url(&pool->next_stop).text, pool->config.algo->name);
    pool->ledger.rejects_in_a_row = 0;
    pool->accepted_before = pool->ledger.ended[VERDICT_ACCEPTED];
    client->endpoint = pool->next_stop;
    client->state = CLIENT_CONNECTING;
    client->ops->connect(client, now);
}

void pool_close(struct pool *pool)
{
    struct client *client = pool_client(pool);
    if (client->state != CLIENT_CLOSED)
        client->ops->close(client);
    client->state = CLIENT_CLOSED;
    pool->next_stop = pool->config.endpoint;
    pool->ready_at = 0;
}

/* Jittered, so that a farm does not come back all at once. */
static double back_off(const struct pool *pool, unsigned attempt)
{
    double doubled = ldexp(FIRST_BACK_OFF, (int)fmin(fmax(attempt, 1) - 1, 32));
    return fmin(doubled, pool->commons->longest_back_off) * (1 - 0x1p-65 * (double)random_bits());
}

static bool is_sound(const struct pool *pool, double now)
{
    bool has_paid = pool->ledger.ended[VERDICT_ACCEPTED] > pool->accepted_before;
    bool has_lasted = pool->ready_at > 0 && now - pool->ready_at > SOUND_AFTER_SECONDS;
    return pool_client(pool)->state != CLIENT_CLOSED && (has_paid || has_lasted);
}

/* The statistics are shown to anyone who can connect, so they get no part of the login. */
static void publish_failure(const struct pool *pool, struct error failure)
{
    text_hide(failure.text, pool->config.user);
    text_hide(failure.text, pool->config.endpoint.path);
    stats_set_pool_failure(pool->commons->stats, pool->ledger.pool, failure.text);
}

static void handle_failure(struct pool *pool, double now)
{
    struct client *client = pool_client(pool);
    struct error failure = client->failure;
    text_hide(failure.text, pool->config.password);
    pool->is_unusable = client->state == CLIENT_UNUSABLE;
    pool->failures += !is_sound(pool, now); /* --retries counts attempts that came to nothing */
    pool->moves = 0;
    double pause = back_off(pool, pool->failures);
    pool->connect_at = now + pause;

    publish_failure(pool, failure);
    struct url_text url = endpoint_url(&client->endpoint);
    if (pool->is_unusable)
        log_error(client->log, "%s: %s", url.text, failure.text);
    else
        log_error(client->log, "%s: %s ...retry after %.1f seconds", url.text, failure.text, pause);
    pool_close(pool);
}

static void handle_move(struct pool *pool, double now)
{
    struct client *client = pool_client(pool);
    if (++pool->moves > MOVES_IN_A_ROW_MAX) {
        client->state = CLIENT_FAILED;
        fail(&client->failure, "it redirected us over %d times in a row", MOVES_IN_A_ROW_MAX);
        return;
    }
    client_log(client, LEVEL_INFO, "%s redirects us to %s", endpoint_url(&client->endpoint).text,
               endpoint_url(&client->moved_to).text);
    pool_close(pool);
    pool->next_stop = client->moved_to;
    pool->connect_at =
        now + fmax(client->move_after_seconds, pool->moves > 1 ? back_off(pool, pool->moves) : 0);
}

bool pool_turn(struct pool *pool, double now)
{
    for (size_t i = 0; i < COUNT_OF(pool->clients); i++)
        pool->clients[i]->ops->turn(pool->clients[i], now);

    struct client *client = pool_client(pool);
    if (client->state == CLIENT_READY && pool->ready_at == 0)
        pool->ready_at = now;
    if (is_sound(pool, now))
        pool->failures = pool->moves = 0;

    if (pool->ledger.rejects_in_a_row >= REJECTS_IN_A_ROW_MAX)
        client_fail(client, "it rejected %d shares in a row", REJECTS_IN_A_ROW_MAX);
    if (client->state == CLIENT_MOVED)
        handle_move(pool, now);
    if (client->state != CLIENT_FAILED && client->state != CLIENT_UNUSABLE)
        return true;
    handle_failure(pool, now);
    return false;
}

bool pool_submit(struct pool *pool, const struct share *share, double now)
{
    struct client *client = pool->clients[share->ticket.client];
    bool taken = client->ops->submit(client, share, now);
    pool->shares_taken += taken;
    return taken;
}

static void replace(char **owned, const char **in_use, char *text)
{
    if (!text)
        return;
    free(*owned);
    *in_use = *owned = text;
}

void pool_set_url(struct pool *pool, const struct endpoint *endpoint, struct url_login login)
{
    struct pool_config *config = &pool->config;
    pool_close(pool);
    /* The old password goes only where a redirect could have taken it. */
    if (!login.password && !net_may_follow(config, &config->endpoint, endpoint, &(struct error){0}))
        login.password = must(strdup("x"));
    replace(&pool->new_login.user, &config->user, login.user);
    replace(&pool->new_login.password, &config->password, login.password);
    pool->ledger.password = config->password;
    pool->next_stop = config->endpoint = *endpoint;
    config->name = NULL;
    pool->connect_at = pool->failures = pool->is_unusable = 0;

    struct pool_stats names = pool_describe(config);
    stats_rename_pool(pool->commons->stats, pool->ledger.pool, &names);
}
