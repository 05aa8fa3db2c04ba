#include "algos/blake256.h"

#include "algos/blake_round.h"
#include "algos/constants.h"

static void compress(uint32_t state[8], const uint32_t m[BLOCK_WORDS], uint64_t bits, int rounds)
{
    static const uint32_t pi[16] = {BLAKE256_PI};
    static const uint8_t sigma[10][16] = {BLAKE256_SIGMA};
    uint32_t v[16];
    for (int i = 0; i < 8; i++)
        v[i] = state[i], v[8 + i] = pi[i];
    v[12] ^= (uint32_t)bits, v[13] ^= (uint32_t)bits;
    v[14] ^= (uint32_t)(bits >> 32), v[15] ^= (uint32_t)(bits >> 32);

    for (int round = 0; round < rounds; round++) {
        const uint8_t *order = sigma[round % 10];
        uint32_t input[16];
        for (int i = 0; i < 16; i++)
            input[i] = m[order[i]] ^ pi[order[i ^ 1]];
        blake_round(v, input);
    }
    for (int i = 0; i < 8; i++)
        state[i] ^= v[i] ^ v[8 + i];
}

static void absorb(const void *bytes, size_t size, size_t blocks, int rounds, uint32_t state[8])
{
    static const uint32_t iv[8] = {SHA256_IV};
    memcpy(state, iv, sizeof iv);
    for (size_t n = 0; n < blocks; n++) {
        uint32_t block[BLOCK_WORDS];
        padded_block(bytes, size, n, block);
        if (n + 1 == padded_blocks(size))
            block[13] |= 1;
        /* The counter is the message's length so far, but 0 in a block of padding alone. */
        uint64_t start = n * BLOCK_BYTES, end = start + BLOCK_BYTES;
        uint64_t counted = start >= size ? 0 : end < size ? end : size;
        compress(state, block, 8 * counted, rounds);
    }
}

void blake256(const void *bytes, size_t size, int rounds, uint8_t digest[32])
{
    uint32_t state[8];
    absorb(bytes, size, padded_blocks(size), rounds, state);
    store_digest(digest, state, 8);
}

void blake256_midstate(const void *bytes, size_t blocks, int rounds, uint32_t state[8])
{
    absorb(bytes, blocks * BLOCK_BYTES, blocks, rounds, state);
}
