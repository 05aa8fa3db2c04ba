/* The vocabulary of the rounds and the kernels, which are at once C17, CUDA and OpenCL C.
 *
 * A device spells what it must, or can spell better, before it includes a kernel. What it leaves
 * out gets the plain C below, with one lane: that is how the host prepares jobs. */
#ifndef ALGOS_ROUNDS_WORDS_H
#define ALGOS_ROUNDS_WORDS_H

typedef unsigned u32;

/* A `word` is a u32 for each lane, and SPLAT gives every lane the same one. */
#ifndef SPLAT
typedef u32 word;
#define SPLAT(x) (x)
#endif

/* Every function is inlined and every loop unrolled, so that tables and padding fold away. */
#ifndef HASH_FN
#define HASH_FN static inline __attribute__((always_inline, unused))
#endif
#ifndef UNROLL
#define UNROLL
#endif

/* The address space of a job. */
#ifndef JOB_SPACE
#define JOB_SPACE
#endif

/* And that of a device's main memory. */
#ifndef GLOBAL
#define GLOBAL
#endif

#ifndef ROTR
#define ROTR(x, bits) ((x) >> (bits) | (x) << (32 - (bits)))
#endif
#define ROTL(x, bits) ROTR(x, 32 - (bits))

#ifndef TRAILING_ZEROS
#define TRAILING_ZEROS(scalar) __builtin_ctz(scalar)
#endif

/* A device that takes steps in pairs knows the odd ones while it compiles. */
#ifndef IS_KNOWN_ODD
#define IS_KNOWN_ODD(step) 0
#endif

#ifndef XOR3
#define XOR3(x, y, z) ((x) ^ (y) ^ (z))
#define CHOOSE(x, y, z) ((z) ^ ((x) & ((y) ^ (z))))
#define MAJORITY(x, y, z) ((y) ^ (((x) ^ (y)) & ((y) ^ (z))))
#endif

HASH_FN word byte_swap(word x)
{
    return (ROTR(x, 8) & 0xff00ff00U) | (ROTL(x, 8) & 0x00ff00ffU);
}

/* An NVIDIA GPU has two integer pipes. A hash alone keeps one busy with logic and rotations, and
 * leaves the multiplier idle; a mix says what to move there. It never changes a result. */
struct mix {
    int sums;                   /* whether to add by multiplying by 1 */
    int shifts;                 /* how many to move, of every MIX_SHIFTS that can be */
    JOB_SPACE const u32 *power; /* power[n] is 2^n, but the compiler must not know */
};

enum { MIX_SHIFTS = 32 };

HASH_FN struct mix mix_if(int condition, struct mix mix)
{
    struct mix chosen = {condition ? mix.sums : 0, condition ? mix.shifts : 0, mix.power};
    return chosen;
}

/* Spreads the moved shifts evenly. */
HASH_FN int moves_shift(int nth, struct mix mix)
{
    return nth * mix.shifts % MIX_SHIFTS < mix.shifts;
}

#ifndef MULTIPLY_ADD
#define MULTIPLY_ADD(x, factor, y) ((x) * (factor) + (y))
#define HIGH_HALF(x, power) ((x) >> 16)
#define SHIFT_BY_MULTIPLYING(x, bits, power) ((x) >> (bits))
#endif

/* For two words that both change with the index. Add any other with +: the multiplier takes one
 * operand that is no register, and the factor needs that place. */
HASH_FN word sum(word x, word y, struct mix mix)
{
    return mix.sums ? MULTIPLY_ADD(x, mix.power[0], y) : x + y;
}

HASH_FN word swap_halves(word x, int nth, struct mix mix)
{
    return moves_shift(nth, mix) ? MULTIPLY_ADD(x, mix.power[16], HIGH_HALF(x, mix.power))
                                 : ROTR(x, 16);
}

HASH_FN word shift_right(word x, int bits, int nth, struct mix mix)
{
    return moves_shift(nth, mix) ? SHIFT_BY_MULTIPLYING(x, bits, mix.power) : x >> bits;
}

#endif
