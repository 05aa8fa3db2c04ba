#include "stratum/getwork/stock.h"

#include <math.h>
#include <string.h>

#include "stratum/chain.h"
#include "stratum/mold.h"
#include "util/bytes.h"
#include "util/memory.h"

enum { EXTRANONCE_SIZE = 8 };
/* Demand is a mean over about a second. The stock covers two round trips, and this much more. */
static const double DEMAND_SECONDS = 1, SPARE_SECONDS = 0.5;

void stock_init(struct stock *stock, const struct algo *algo, uint64_t random)
{
    *stock = (struct stock){
        .algo = algo,
        .works_per_lot = 1,
        .handed_out = {must(json_object()), must(json_object())},
        .extranonce = random,
        .first_nonce = (uint32_t)random,
    };
}

void stock_free(struct stock *stock)
{
    json_decref(stock->handed_out[0]);
    json_decref(stock->handed_out[1]);
}

static bool is_endless(const struct stock *stock)
{
    return stock->algo->family == FAMILY_DECRED;
}

/* A header is known by all that comes before its nonce. */
static bool was_handed_out(const struct stock *stock, const uint8_t *header)
{
    size_t size = stock->algo->nonce.offset;
    return json_object_getn(stock->handed_out[0], (const char *)header, size) ||
           json_object_getn(stock->handed_out[1], (const char *)header, size);
}

static void remember(struct stock *stock, const uint8_t *header)
{
    if (json_object_size(stock->handed_out[0]) == HEADERS_REMEMBERED) {
        json_decref(stock->handed_out[1]);
        stock->handed_out[1] = stock->handed_out[0];
        stock->handed_out[0] = must(json_object());
    }
    if (json_object_setn_new_nocheck(stock->handed_out[0], (const char *)header,
                                     stock->algo->nonce.offset, json_null()) != 0)
        must(NULL);
}

/* False if the lot has no new header left. */
static bool roll_until_new(const struct stock *stock, struct lot *lot)
{
    uint8_t *time = lot->header + stock->algo->time_offset;
    for (; was_handed_out(stock, lot->header); lot->rolls_left--) {
        if (lot->rolls_left == 0)
            return false;
        store_le32(time, load_le32(time) + 1);
    }
    return true;
}

static void remove_lot(struct stock *stock, size_t at)
{
    stock->count--;
    memmove(&stock->lots[at], &stock->lots[at + 1], (stock->count - at) * sizeof(struct lot));
}

bool stock_add(struct stock *stock, const struct lot *lot)
{
    struct lot added = *lot;
    stock->works_per_lot = 1 + lot->rolls_left;
    if (is_endless(stock))
        stock->count = 0;
    else if (!roll_until_new(stock, &added))
        return false;

    bool is_new = true;
    for (size_t i = stock->count; i-- > 0;) {
        if (memcmp(stock->lots[i].header, added.header, stock->algo->nonce.offset) == 0) {
            remove_lot(stock, i);
            is_new = false;
        }
    }
    if (stock->count == STOCK_MAX)
        remove_lot(stock, 0);
    stock->lots[stock->count++] = added;
    return is_new;
}

/* dcrd gives every caller the same header, and leaves its extra data to them. The kernel counts in
 * its last word. */
static struct work cut_decred(struct stock *stock, struct lot *lot)
{
    const struct algo *algo = stock->algo;
    size_t offset = algo->solo.offset - EXTRANONCE_SIZE;
    extranonce_bytes(lot->header + offset, EXTRANONCE_SIZE, stock->extranonce++);
    return chain_work(algo, &algo->solo, lot->header, &lot->target, lot->ticket);
}

/* The first root of a run may be the last of the run before, if the server repeats itself. Nothing
 * in those headers is ours to change, so their nonces at least start somewhere else. */
static struct work cut_bitcoin(struct stock *stock, const struct lot *lot)
{
    const struct algo *algo = stock->algo;
    const uint8_t *root = lot->header + ROOT_OFFSET;
    if (json_object_size(stock->handed_out[0]) == 0)
        memcpy(stock->first_root.byte, root, sizeof stock->first_root);
    remember(stock, lot->header);
    struct work work = chain_work(algo, &algo->nonce, lot->header, &lot->target, lot->ticket);
    if (memcmp(root, stock->first_root.byte, sizeof stock->first_root) == 0) {
        stock->remainder = work;
        stock->remainder.range.count = stock->first_nonce;
        work.range = (struct range){stock->first_nonce, work.range.count - stock->first_nonce};
    }
    return work;
}

static double demand_now(const struct stock *stock, double now)
{
    return stock->demand * exp((stock->demand_at - now) / DEMAND_SECONDS);
}

bool stock_take(struct stock *stock, struct work *work, double now)
{
    if (stock->remainder.range.count > 0) {
        *work = stock->remainder;
        stock->remainder.range.count = 0;
        return true;
    }
    /* The newest, which has the longest to live. */
    while (stock->count > 0 && !roll_until_new(stock, &stock->lots[stock->count - 1]))
        stock->count--;
    if (stock->count == 0)
        return false;
    struct lot *lot = &stock->lots[stock->count - 1];
    *work = is_endless(stock) ? cut_decred(stock, lot) : cut_bitcoin(stock, lot);
    stock->recent_expiry[stock->recent_count++ % RECENT_WORKS] = lot->expires_at;
    if (!roll_until_new(stock, lot))
        stock->count--;

    stock->demand = demand_now(stock, now) + 1 / DEMAND_SECONDS;
    stock->demand_at = now;
    return true;
}

void stock_clear(struct stock *stock)
{
    stock->count = stock->recent_count = stock->remainder.range.count = 0;
}

bool stock_expire(struct stock *stock, double now)
{
    for (size_t i = stock->count; i-- > 0;)
        if (now >= stock->lots[i].expires_at)
            remove_lot(stock, i);

    for (size_t i = 0; i < stock->recent_count && i < RECENT_WORKS; i++) {
        if (now >= stock->recent_expiry[i] && stock->count > 0) {
            stock->recent_count = stock->remainder.range.count = 0;
            return true;
        }
    }
    return false;
}

size_t stock_shortfall(const struct stock *stock, double reply_seconds, double now)
{
    if (is_endless(stock))
        return stock->count == 0;
    double wanted = 1 + round(demand_now(stock, now) * (2 * reply_seconds + SPARE_SECONDS));
    wanted = fmin(wanted, STOCK_MAX);
    for (size_t i = 0; i < stock->count; i++)
        wanted -= 1 + stock->lots[i].rolls_left;
    return wanted > 0 ? (size_t)ceil(wanted / stock->works_per_lot) : 0;
}
