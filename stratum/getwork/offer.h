/* getwork's messages as values. Bitcoin's form swaps the bytes of each word; dcrd's does not. */
#pragma once

#include <jansson.h>

#include "algos/algo.h"
#include "util/error.h"

enum { DATA_MAX = 192, PADDING_MAX = 48, ROLL_SECONDS_MAX = 600 };

/* What a share is judged by, and what goes back with it. */
struct terms {
    struct u256 target;
    uint8_t padding[PADDING_MAX]; /* the data after the header, as it came */
};

struct offer {
    uint8_t header[HEADER_MAX];
    struct terms terms;
    struct u256 parent, network_target;
    uint32_t height; /* 0 if unknown */
    bool submit_old;
};

MUST_CHECK bool offer_parse(const struct algo *algo, const json_t *result, struct offer *offer,
                            struct error *error);

/* Whether every share is a block, as it is when the server is a node and not a pool. */
bool offer_is_solo(const struct offer *offer);

/* How far an X-Roll-NTime header, or NULL, lets the time move. */
unsigned roll_seconds(const char *header);

/* The params that submit a solved header. */
json_t *submission_params(const struct algo *algo, const uint8_t *header,
                          const struct terms *terms);
