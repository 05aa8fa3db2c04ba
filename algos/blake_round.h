/* The round of the plain BLAKE-256 and BLAKE3, which differ in what they feed it. */
#pragma once

#include "algos/blocks.h"

/* Mixes the columns of the 4x4 state and then its diagonals, each with two words of `input`. */
static inline void blake_round(uint32_t v[16], const uint32_t input[16])
{
    static const uint8_t groups[8][4] = {{0, 4, 8, 12},  {1, 5, 9, 13},  {2, 6, 10, 14},
                                         {3, 7, 11, 15}, {0, 5, 10, 15}, {1, 6, 11, 12},
                                         {2, 7, 8, 13},  {3, 4, 9, 14}};
#pragma GCC unroll 8
    for (int g = 0; g < 8; g++) {
        int a = groups[g][0], b = groups[g][1], c = groups[g][2], d = groups[g][3];
        v[a] += v[b] + input[2 * g];
        v[d] = rotate_right(v[d] ^ v[a], 16);
        v[c] += v[d];
        v[b] = rotate_right(v[b] ^ v[c], 12);
        v[a] += v[b] + input[2 * g + 1];
        v[d] = rotate_right(v[d] ^ v[a], 8);
        v[c] += v[d];
        v[b] = rotate_right(v[b] ^ v[c], 7);
    }
}
