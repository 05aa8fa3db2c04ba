/* SHA-256 of an 80-byte header, and again of the digest. */
#include "algos/bitcoin_header.h"
#include "algos/sha256.h"

static void hash_header(const uint8_t *header, struct u256 *hash)
{
    sha256d(header, BITCOIN_HEADER_SIZE, hash->byte);
}

const struct algo algo_sha256d = {
    .name = "sha256d",
    .aliases = {"sha256", "bitcoin"},
    .summary = "SHA-256, twice (Bitcoin)",
    BITCOIN_HEADER(NULL),
    .hash = hash_header,
    .coinbase_hash = sha256d,
    /* Bitcoin's genesis block. */
    .known.header_hex = "010000000000000000000000000000000000000000000000000000000000000000000000"
                        "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49"
                        "ffff001d1dac2b7c",
    .known.hash_hex = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f",
};
