/* SHA-1's rounds and its schedule. */
#ifndef ALGOS_ROUNDS_SHA1_H
#define ALGOS_ROUNDS_SHA1_H

#include "algos/rounds/words.h"

HASH_FN u32 sha1_k(int t)
{
    return t < 20 ? 0x5a827999 : t < 40 ? 0x6ed9eba1 : t < 60 ? 0x8f1bbcdc : 0xca62c1d6;
}

/* Fills words 16 to count - 1 of a schedule. */
HASH_FN void sha1_expand(word *w, int count)
{
    UNROLL
    for (int t = 16; t < count; t++) {
        word mixed = XOR3(w[t - 3], w[t - 8], w[t - 14]) ^ w[t - 16];
        w[t] = ROTL(mixed, 1);
    }
}

/* `input` is the schedule's word plus the round's constant. `age` counts the rounds since the
 * index entered: it takes five to reach the whole state. */
HASH_FN void sha1_round(word s[5], int t, word input, int input_moves, int age, struct mix mix)
{
    word a = s[0], b = s[1], c = s[2], d = s[3], e = s[4];
    word f = t < 20 ? CHOOSE(b, c, d) : t >= 40 && t < 60 ? MAJORITY(b, c, d) : XOR3(b, c, d);
    mix = mix_if(age >= 5, mix);
    word total = sum(f, sum(e, input, mix_if(input_moves, mix)), mix);
    s[0] = ROTL(a, 5) + total; /* one instruction on NVIDIA's GPUs */
    s[1] = a;
    s[2] = ROTL(b, 30);
    s[3] = c;
    s[4] = d;
}

#endif
