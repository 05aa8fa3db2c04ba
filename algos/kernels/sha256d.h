/* SHA-256 of the second block of an 80-byte header, then of the digest, counting in the nonce. */
#include "algos/rounds/sha256.h"

#define RUN_STEPS 64
#define KERNEL_MIXES(MIX) MIX(1, 0) MIX(1, 32)

enum { SHA256D_NONCE = 3 };

typedef struct {
    u32 midstate[8];
    u32 state[8]; /* after the rounds before the nonce */
    u32 message[SHA256D_NONCE];
    u32 zero_bits;
} kernel_job;
#include "algos/rounds/counting.h"

/* Puts the padding after a block's first `words`, in a message of `bits`. */
HASH_FN void sha256d_pad(word w[16], int words, u32 bits)
{
    UNROLL
    for (int t = words; t < 16; t++)
        w[t] = SPLAT(t == words ? 0x80000000 : t == 15 ? bits : 0);
}

HASH_FN word run_step(struct run *run, JOB_SPACE const kernel_job *job, u32 step, struct mix mix)
{
    const u32 iv[8] = {SHA256_IV};
    struct sha256_schedule header, digest;
    word s[8];

    UNROLL
    for (int i = 0; i < SHA256D_NONCE; i++)
        header.w[i] = SPLAT(job->message[i]);
    header.w[SHA256D_NONCE] = run_index_swapped(run, step);
    header.moving = 1 << SHA256D_NONCE;
    sha256d_pad(header.w, SHA256D_NONCE + 1, 640);
    UNROLL
    for (int i = 0; i < 8; i++)
        s[i] = SPLAT(job->state[i]);
    UNROLL
    for (int t = SHA256D_NONCE; t < 64; t++)
        sha256_round(s, &header, t, t - SHA256D_NONCE, mix);

    UNROLL
    for (int i = 0; i < 8; i++) {
        digest.w[i] = s[i] + job->midstate[i];
        s[i] = SPLAT(iv[i]);
    }
    digest.moving = 0xff;
    sha256d_pad(digest.w, 8, 256);
    /* The last three rounds only pass the fifth word of the state along to the eighth. */
    UNROLL
    for (int t = 0; t < 61; t++)
        sha256_round(s, &digest, t, t, mix);
    return (s[4] + iv[7]) & job->zero_bits;
}
