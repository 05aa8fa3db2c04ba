/* Our block on a template: the coinbase, the merkle path above it, and the whole when solved. */
#pragma once

#include "stratum/mold.h"
#include "stratum/solo/payout.h"
#include "stratum/solo/template.h"

/* Hashes the transactions' trees once, so that each extranonce costs only the coinbase's path. */
struct mold block_mold(const struct template *template, const struct payout *payout);

/* The block, in hex, of a header that was cast from `mold` with `extranonce`. The caller frees it.
 */
char *block_hex(const struct template *template, const struct mold *mold, uint64_t extranonce,
                const uint8_t *header);
