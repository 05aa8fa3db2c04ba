/* Takes found blocks to the node, however long it is away, and learns what became of them. */
#pragma once

#include "stratum/rpc/call.h"
#include "stratum/solo/store.h"
#include "stratum/solo/template.h"

enum { PARCELS_MAX = 8 };

struct parcel;

struct courier {
    struct client *client;
    struct path folder;
    struct parcel *parcels[PARCELS_MAX]; /* oldest first */
    size_t count;
    struct u256 won_parent; /* of the latest block that the node took */
    bool has_won;
};

/* Saves the block, then sends it. Takes `hex`. */
void courier_send(struct courier *courier, const struct template *template, const uint8_t *header,
                  char *hex, const struct outcome *outcome, double now);
/* Sends the block that an earlier run saved for this template's parent, if there is one. */
void courier_resume(struct courier *courier, const struct template *template, double now);
/* Whether a block of ours on `parent` is on its way, or was taken. */
bool courier_has_block_on(const struct courier *courier, const struct u256 *parent);
/* True if the node answered a submission, so that it has a new template to give. */
bool courier_turn(struct courier *courier, double now);
/* Settles what is left, and says how to submit it by hand. */
void courier_abandon(struct courier *courier);
