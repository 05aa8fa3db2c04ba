/* The result of getblocktemplate (BIPs 22, 23 and 145), checked and as values. */
#pragma once

#include <jansson.h>

#include "algos/target.h"
#include "util/buffer.h"
#include "util/error.h"

enum { TRANSACTIONS_MAX = 100000, COINBASE_AUX_MAX = 64 };

struct template
{
    uint32_t version, time, bits, height;
    struct u256 parent, target;
    uint64_t reward; /* the subsidy and all fees */
    bool segwit;
    bool has_commitment; /* the node has hashed the witness tree for us */
    struct u256 commitment;
    uint8_t aux[COINBASE_AUX_MAX]; /* for the coinbase's script */
    size_t aux_size;
    char *long_poll_id, *work_id; /* each may be NULL */

    size_t leaf_count;           /* the transactions and the coinbase, whose leaves are zero */
    struct u256 *txids, *wtxids; /* raw */
    struct buffer transactions;  /* their data in order, still in hex, as a block is submitted */
};

/* A rule that the node insists on and that we cannot follow, or NULL. */
const char *template_unknown_rule(const json_t *result);

/* Free the template whatever this returns. */
MUST_CHECK bool template_parse(const json_t *result, struct template *template,
                               struct error *error);
void template_free(struct template *template);
