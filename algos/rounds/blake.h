/* The round that BLAKE-256 and BLAKE3 share, in 16 halves of a G function, one for each input. */
#ifndef ALGOS_ROUNDS_BLAKE_H
#define ALGOS_ROUNDS_BLAKE_H

#include "algos/rounds/words.h"

/* `input_moves` says whether the input changes with the index. */
HASH_FN void blake_half(word v[16], int round, int nth, word input, int input_moves, struct mix mix)
{
    int column = nth / 2 % 4, skew = nth / 8;
    int a = column, b = 4 + (column + skew) % 4;
    int c = 8 + (column + 2 * skew) % 4, d = 12 + (column + 3 * skew) % 4;

    /* Much of the first round is the same for every index, and + lets the compiler see that. */
    mix = mix_if(round > 0, mix);
    v[a] = sum(sum(v[a], input, mix_if(input_moves, mix)), v[b], mix);
    v[d] ^= v[a];
    v[d] = nth % 2 ? ROTR(v[d], 8) : swap_halves(v[d], 8 * round + nth / 2, mix);
    v[c] = sum(v[c], v[d], mix);
    v[b] ^= v[c];
    v[b] = nth % 2 ? ROTR(v[b], 7) : ROTR(v[b], 12);
}

/* Whether a half comes before the index, which is the odd message word `counter`, or beside it.
 * The host does those. */
HASH_FN int blake_half_is_early(int round, int nth, int counter)
{
    return round == 0 && nth / 8 <= counter / 8 && nth != counter;
}

#endif
