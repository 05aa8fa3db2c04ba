/* BLAKE-256 of the second block of an 80-byte header. */
#ifndef ALGOS_ROUNDS_BLAKE256_H
#define ALGOS_ROUNDS_BLAKE256_H

#include "algos/constants.h"
#include "algos/rounds/blake.h"

enum { BLAKE256_NONCE = 3, BLAKE256_BITS = 640 };

struct blake256_job {
    u32 v[16];                     /* the state after the early halves */
    u32 input[BLAKE256_NONCE][16]; /* each word before the nonce, XOR each constant */
    u32 midstate_7, zero_bits;
};

/* The word that a half takes: a message word XOR a constant. */
HASH_FN word blake256_input(JOB_SPACE const struct blake256_job *job, word nonce, int i, int j)
{
    const u32 pi[16] = {BLAKE256_PI};
    const u32 padding[16] = {0, 0, 0, 0, 0x80000000, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, BLAKE256_BITS};
    if (i < BLAKE256_NONCE)
        return SPLAT(job->input[i][j]);
    return i == BLAKE256_NONCE ? nonce ^ SPLAT(pi[j]) : SPLAT(padding[i] ^ pi[j]);
}

HASH_FN void blake256_half(word v[16], JOB_SPACE const struct blake256_job *job, word nonce,
                           int round, int nth, struct mix mix)
{
    const unsigned char sigma[10][16] = {BLAKE256_SIGMA};
    int i = sigma[round % 10][nth], j = sigma[round % 10][nth ^ 1];
    blake_half(v, round, nth, blake256_input(job, nonce, i, j), i == BLAKE256_NONCE, mix);
}

/* The bits of the digest's last word that must be zero. The compiler drops whatever feeds only
 * the other seven. */
HASH_FN word blake256_test(JOB_SPACE const struct blake256_job *job, word nonce, int rounds,
                           struct mix mix)
{
    word v[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        v[i] = SPLAT(job->v[i]);
    UNROLL
    for (int round = 0; round < rounds; round++) {
        UNROLL
        for (int nth = 0; nth < 16; nth++)
            if (!blake_half_is_early(round, nth, BLAKE256_NONCE))
                blake256_half(v, job, nonce, round, nth, mix);
    }
    return (v[7] ^ v[15] ^ job->midstate_7) & job->zero_bits;
}

#endif
