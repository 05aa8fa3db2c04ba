/* SHA-256 of the second block of an 80-byte header, then of the digest, counting in the nonce. */
#include "algos/rounds/sha256.h"

#define RUN_STEPS 64
#define KERNEL_MIXES(MIX) \
    MIX("imad+20", 1, 20, 1, 3) MIX("imad+6", 1, 6, 1, 4) MIX("imad", 1, 0, 1, 6)

/* From word 34 on, every term of the header's schedule moves with the nonce. */
enum { SHA256D_NONCE = 3, SHA256D_ALL_MOVE = 34 };

typedef struct {
    u32 midstate[8];
    u32 state[8]; /* after the nonce's round, for a nonce of 0 */
    u32 still_terms[SHA256D_ALL_MOVE - 16];
    u32 message[SHA256D_NONCE]; /* for the SHA instructions, which make their own schedule */
    u32 zero_bits;
} kernel_job;
#include "algos/rounds/counting.h"

/* A block of `words` zeros and then the padding of a message of `bits`. */
HASH_FN void sha256d_pad(struct sha256_schedule *schedule, int words, u32 bits, u32 moving)
{
    UNROLL
    for (int t = 0; t < 16; t++)
        schedule->w[t] = SPLAT(t == words ? 0x80000000 : t == 15 ? bits : 0);
    schedule->moving = moving;
}

/* Whether a word of the schedule is made after round t. Rounds alone wait on each other and leave
 * a CPU's ports idle, so the 48 words start early and are spread over all of them. */
HASH_FN int sha256d_expands_after(int t)
{
    return t % 5 != 3;
}

HASH_FN void sha256d_header(word s[8], JOB_SPACE const kernel_job *job, word nonce, struct mix mix)
{
    struct sha256_schedule schedule;
    sha256d_pad(&schedule, SHA256D_NONCE + 1, 640, 1 << SHA256D_NONCE);
    schedule.w[SHA256D_NONCE] = nonce;
    UNROLL
    for (int i = 0; i < 8; i++)
        s[i] = i % 4 == 0 ? nonce + job->state[i] : SPLAT(job->state[i]);
    UNROLL
    for (int t = SHA256D_NONCE + 1, next = 16; t < 64; t++) {
        sha256_round(s, &schedule, t, t - SHA256D_NONCE, mix);
        if (sha256d_expands_after(t) && next < 64) {
            u32 still = next < SHA256D_ALL_MOVE ? job->still_terms[next - 16] : 0;
            sha256_expand(&schedule, next++, SPLAT(still), mix);
        }
    }
}

/* The state after so many rounds of the second hash. */
HASH_FN void sha256d_rounds(word s[8], JOB_SPACE const kernel_job *job, word nonce, int rounds,
                            struct mix mix)
{
    const u32 iv[8] = {SHA256_IV};
    sha256d_header(s, job, nonce, mix);

    struct sha256_schedule schedule;
    sha256d_pad(&schedule, 8, 256, 0xff);
    UNROLL
    for (int i = 0; i < 8; i++) {
        schedule.w[i] = s[i] + job->midstate[i];
        s[i] = SPLAT(iv[i]);
    }
    UNROLL
    for (int t = 0, next = 16; t < rounds; t++) {
        sha256_round(s, &schedule, t, t, mix);
        if (sha256d_expands_after(t) && next < rounds) {
            word still = sha256_still_terms(&schedule, next);
            sha256_expand(&schedule, next++, still, mix);
        }
    }
}

HASH_FN word run_step(struct run *run, JOB_SPACE const kernel_job *job, u32 step, struct mix mix)
{
    const u32 iv[8] = {SHA256_IV};
    word s[8];
    KEEP_TOGETHER(); /* the loop is longer than an NVIDIA GPU's cache of instructions */
    /* The last three rounds only pass the fifth word of the state along to the eighth. */
    sha256d_rounds(s, job, run_index_swapped(run, step), 61, mix);
    return (s[4] + iv[7]) & job->zero_bits;
}
