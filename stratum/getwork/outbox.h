/* Shares on their way to a getwork server. Each is a request of its own, so it outlives a close. */
#pragma once

#include "stratum/getwork/offer.h"
#include "stratum/rpc/call.h"

enum { OUTBOX_MAX = 32, BLOCK_RETRY_SECONDS = 60 };

struct letter {
    json_t *params; /* NULL where the place is free */
    struct u256 parent;
    struct outcome outcome; /* all but the verdict */
    struct call call;
    double retry_at; /* 0 until an attempt has failed */
};

struct outbox {
    struct client *client;
    struct letter letters[OUTBOX_MAX];
    size_t count;
    double session_began_at;   /* a share sent before this cannot fail the client */
    struct u256 latest_parent; /* of the latest accepted block */
    bool has_block;
};

/* There must be room. Takes `params`. */
void outbox_send(struct outbox *outbox, json_t *params, const struct u256 *parent,
                 const struct outcome *outcome, double now);
/* A share that is refused is stale if `tip` is no longer its parent. */
void outbox_turn(struct outbox *outbox, const struct u256 *tip, double now);
/* Whether a block on `parent` awaits its verdict. */
bool outbox_holds_block(const struct outbox *outbox, const struct u256 *parent);
/* Whether the latest accepted block was on `parent`. */
bool outbox_won(const struct outbox *outbox, const struct u256 *parent);
/* Settles what is left as unanswered. */
void outbox_abandon(struct outbox *outbox);
