/* The round that BLAKE-256 and BLAKE3 share, in 16 halves of a G function, one for each input.
 *
 * The host and the kernel run the same rounds and share out the work: the host does each operation
 * that the index has not reached yet, and the kernel goes on from there. All of that bookkeeping
 * folds away when a kernel is compiled. */
#ifndef ALGOS_ROUNDS_BLAKE_H
#define ALGOS_ROUNDS_BLAKE_H

#include "algos/rounds/words.h"

struct blake_state {
    word v[16];
    word unrotated[16]; /* each word before its latest rotation */
    u32 taken;          /* a bit for each word that the kernel has read or written */
    u32 moving;         /* and for each that changes with the index */
    int on_host;
};

HASH_FN void blake_resume(struct blake_state *s, JOB_SPACE const u32 *v, int on_host)
{
    UNROLL
    for (int i = 0; i < 16; i++)
        s->v[i] = SPLAT(v[i]);
    s->taken = s->moving = 0;
    s->on_host = on_host;
}

/* Whether an operation on these two words is this side's to do. */
HASH_FN int blake_does(struct blake_state *s, int to, int from)
{
    u32 both = 1U << to | 1U << from;
    int kernels = (s->taken & both) != 0;
    s->taken |= kernels ? both : 0;
    s->moving |= (s->moving >> from & 1) << to;
    return kernels != s->on_host;
}

HASH_FN void blake_add(struct blake_state *s, int to, int from, struct mix mix)
{
    int both_move = (s->moving >> to & s->moving >> from & 1) != 0;
    if (blake_does(s, to, from))
        s->v[to] = sum(s->v[to], s->v[from], mix_if(both_move, mix));
}

HASH_FN void blake_xor_rotate(struct blake_state *s, int to, int from, int bits, int nth,
                              struct mix mix)
{
    if (!blake_does(s, to, from))
        return;
    word x = s->unrotated[to] = s->v[to] ^ s->v[from];
    s->v[to] = bits == 16 ? add_rotated(SPLAT(0), x, 16, nth, mix) : ROTR(x, bits);
}

/* `input_moves` says whether the input changes with the index. */
HASH_FN void blake_half(struct blake_state *s, int round, int nth, word input, int input_moves,
                        struct mix mix)
{
    int column = nth / 2 % 4, skew = nth / 8;
    int a = column, b = 4 + (column + skew) % 4;
    int c = 8 + (column + 2 * skew) % 4, d = 12 + (column + 3 * skew) % 4;

    /* Of a's two terms, the one that is likelier to be the host's comes first. */
    if (input_moves) {
        blake_add(s, a, b, mix);
        if (!s->on_host)
            s->v[a] = sum(s->v[a], input, mix_if((s->moving >> a & 1) != 0, mix));
        s->taken |= 1U << a;
        s->moving |= 1U << a;
    } else {
        if (blake_does(s, a, a))
            s->v[a] += input;
        blake_add(s, a, b, mix);
    }
    blake_xor_rotate(s, d, a, nth % 2 ? 8 : 16, 8 * round + nth / 2, mix);
    blake_add(s, c, d, mix);
    blake_xor_rotate(s, b, c, nth % 2 ? 7 : 12, 0, mix);
}

/* In every fourth half of the last round, rotations feed one sum and nothing else that is tested.
 * Left to itself, the compiler makes the two a single instruction. */
HASH_FN struct mix blake_mix(int round, int rounds, int nth, struct mix mix)
{
    mix.sums &= round < rounds - 1 || nth % 4 != 1;
    return mix;
}

/* The digest's last word is v[7] ^ v[15] ^ the feed-forward, and the compiler drops whatever feeds
 * only the other seven. Those words end in rotations by 7 and by 8, and one by 1 serves for both
 * if the host turns the test instead. */
struct blake_test {
    u32 feed_forward, zero_bits;
};

HASH_FN struct blake_test blake_turn_test(u32 feed_forward, u32 zero_bits)
{
    struct blake_test test = {feed_forward << 8 | feed_forward >> 24,
                              zero_bits << 7 | zero_bits >> 25};
    return test;
}

HASH_FN word blake_apply_test(const struct blake_state *s, struct blake_test test)
{
    word low = s->unrotated[15] ^ test.feed_forward;
    return (s->unrotated[7] ^ ROTR(low, 1)) & test.zero_bits;
}

#endif
