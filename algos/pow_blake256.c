/* BLAKE-256 of an 80-byte header, once: with 14 rounds, or with 8. */
#include "algos/bitcoin_header.h"
#include "algos/blake256.h"
#include "algos/sha256.h"

static void hash14(const uint8_t *header, struct u256 *hash)
{
    blake256(header, BITCOIN_HEADER_SIZE, 14, hash->byte);
}

static void hash8(const uint8_t *header, struct u256 *hash)
{
    blake256(header, BITCOIN_HEADER_SIZE, 8, hash->byte);
}

const struct algo algo_blake = {
    .name = "blake",
    .summary = "BLAKE-256, 14 rounds",
    BITCOIN_HEADER(NULL),
    .hash = hash14,
    .coinbase_hash = sha256d,
    /* From no chain: mined for this test. */
    .known.header_hex = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20212223"
                        "2425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f4041424344454647"
                        "ffff001e91cfcb01",
    .known.hash_hex = "0000001fb197ac30ca8bc0fefec4714dc5ea4f7ad7f2ed884e1ff4edad5cd02b",
};

const struct algo algo_blakecoin = {
    .name = "blakecoin",
    .summary = "BLAKE-256, 8 rounds (Blakecoin)",
    BITCOIN_HEADER(NULL),
    .hash = hash8,
    .coinbase_hash = sha256,
    /* Blakecoin's genesis block. */
    .known.header_hex = "700000000000000000000000000000000000000000000000000000000000000000000000"
                        "dc6d20f87fecae461784d8f417ac10ed061d7657eebadbc323c791bbd554469e11f35052"
                        "ffff001effbd9207",
    .known.hash_hex = "000000ba5cae4648b1a2b823f84cc3424e5d96d7234b39c6bb42800b2c7639be",
};

const struct algo algo_vanilla = {
    .name = "vanilla",
    .summary = "BLAKE-256, 8 rounds (Vcash)",
    BITCOIN_HEADER(NULL),
    .hash = hash8,
    .coinbase_hash = sha256d,
    /* Electron's genesis block, which has the same proof of work. */
    .known.header_hex = "700000000000000000000000000000000000000000000000000000000000000000000000"
                        "c83e2f9712102017cd0894b8d08b05644b142478834b12bc3e7933114005116a38de7f53"
                        "ffff001e86307c09",
    .known.hash_hex = "00000063044a9b6cad9015b289de8a86a654d5a916fcaaeeefb5b9408448df40",
};
