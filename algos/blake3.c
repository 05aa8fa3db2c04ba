#include "algos/blake3.h"

#include <assert.h>

#include "algos/blake_round.h"
#include "algos/constants.h"

static const uint32_t iv[8] = {SHA256_IV};

static void compress(uint32_t state[8], const uint8_t *bytes, size_t size, uint32_t flags)
{
    static const uint8_t permutation[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    uint32_t m[16] = {0};
    for (size_t i = 0; i < size; i++)
        m[i / 4] |= (uint32_t)bytes[i] << 8 * (i % 4);
    uint32_t v[16] = {[8] = iv[0], iv[1], iv[2], iv[3], 0, 0, (uint32_t)size, flags};
    memcpy(v, state, sizeof iv);

    for (int round = 0; round < 7; round++) {
        blake_round(v, m);
        uint32_t permuted[16];
        for (int i = 0; i < 16; i++)
            permuted[i] = m[permutation[i]];
        memcpy(m, permuted, sizeof m);
    }
    for (int i = 0; i < 8; i++)
        state[i] = v[i] ^ v[8 + i];
}

void blake3_midstate(const void *bytes, size_t blocks, uint32_t state[8])
{
    memcpy(state, iv, sizeof iv);
    for (size_t n = 0; n < blocks; n++)
        compress(state, (const uint8_t *)bytes + n * BLOCK_BYTES, BLOCK_BYTES,
                 n == 0 ? BLAKE3_CHUNK_START : 0);
}

void blake3(const void *bytes, size_t size, uint8_t digest[32])
{
    assert(size <= BLAKE3_CHUNK_BYTES);
    size_t last = size > 0 ? (size - 1) / BLOCK_BYTES : 0, start = last * BLOCK_BYTES;
    uint32_t state[8];
    blake3_midstate(bytes, last, state);
    compress(state, (const uint8_t *)bytes + start, size - start,
             (last == 0 ? BLAKE3_CHUNK_START : 0) | BLAKE3_CHUNK_END | BLAKE3_ROOT);
    for (int i = 0; i < 8; i++)
        store_le32(digest + 4 * i, state[i]);
}
