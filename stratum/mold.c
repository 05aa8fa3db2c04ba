#include "stratum/mold.h"

#include <stdlib.h>
#include <string.h>

#include "algos/sha256.h"
#include "stratum/chain.h"

void extranonce_bytes(uint8_t *bytes, size_t size, uint64_t extranonce)
{
    for (size_t i = 0; i < size; i++, extranonce >>= 8)
        bytes[i] = (uint8_t)extranonce;
}

void merkle_join(struct u256 *node, const struct u256 *sibling)
{
    const struct u256 pair[2] = {*node, *sibling};
    sha256d(pair, sizeof pair, node->byte);
}

void mold_cast(struct mold *mold, const struct algo *algo, uint64_t extranonce, uint8_t *header)
{
    memcpy(header, mold->header, algo->header_size);
    uint8_t *home = mold->coinbase ? mold->coinbase : header;
    extranonce_bytes(home + mold->extranonce_offset, mold->extranonce_size, extranonce);
    if (!mold->coinbase)
        return;

    struct u256 root;
    algo->coinbase_hash(mold->coinbase, mold->coinbase_size, root.byte);
    for (size_t i = 0; i < mold->branch_count; i++)
        merkle_join(&root, &mold->branch[i]);
    memcpy(header + ROOT_OFFSET, root.byte, sizeof root);
}

void mold_free(struct mold *mold)
{
    free(mold->coinbase);
    free(mold->branch);
    *mold = (struct mold){0};
}
