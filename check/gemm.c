/* Integer matrix products, each with its three operands in three different layouts. */
#include "check/kernels/gemm.h"

#include "check/attempt.h"
#include "util/memory.h"

DECLARE_ROUTINE(gemm)
static const struct routine routine = ROUTINE_IN("check/kernels", gemm);

struct shape {
    uint32_t rows, columns, depth;
};

/* The last is for GPUs alone, and fills one. */
static const struct shape shapes[] = {
    {1, 1, 1}, {64, 128, 32}, {67, 131, 37}, {193, 5, 255}, {1537, 1283, 259},
};

static struct layout nth_layout(struct attempt *attempt, uint32_t n, uint32_t rows,
                                uint32_t columns)
{
    uint32_t padding = attempt_random(attempt) % 8;
    if (n % 3 == 0)
        return layout_row_major(rows, columns, padding);
    if (n % 3 == 1)
        return layout_column_major(rows, columns, padding);
    return layout_interleaved(rows, columns, 2 + attempt_random(attempt) % 31, padding);
}

static void multiply_plainly(const struct gemm *gemm, const uint32_t *a, const uint32_t *b,
                             uint32_t *c)
{
    const size_t depth = gemm->a.columns;
    uint32_t *rows_of_a = NEW(uint32_t, gemm->a.rows * depth), *column_of_b = NEW(uint32_t, depth);
    for (uint32_t row = 0; row < gemm->a.rows; row++)
        for (uint32_t k = 0; k < depth; k++)
            rows_of_a[row * depth + k] = a[layout_offset(gemm->a, row, k)];

    for (uint32_t column = 0; column < gemm->c.columns; column++) {
        for (uint32_t k = 0; k < depth; k++)
            column_of_b[k] = b[layout_offset(gemm->b, k, column)];
        for (uint32_t row = 0; row < gemm->c.rows; row++) {
            uint32_t total = 0, *cell = &c[layout_offset(gemm->c, row, column)];
            for (size_t k = 0; k < depth; k++)
                total += rows_of_a[row * depth + k] * column_of_b[k];
            *cell = gemm->alpha * total + gemm->beta * *cell;
        }
    }
    free(rows_of_a);
    free(column_of_b);
}

static bool multiply(struct attempt *attempt, const struct gemm *gemm, const struct mirror *a,
                     const struct mirror *b, const struct mirror *c)
{
    attempt_randomize(attempt, a);
    attempt_randomize(attempt, b);
    attempt_randomize(attempt, c);
    uint32_t *expected = NEW(uint32_t, layout_words(gemm->c));
    memcpy(expected, c->host, layout_words(gemm->c) * sizeof *expected);

    size_t tiles = gemm_tiles(gemm->c.rows) * gemm_tiles(gemm->c.columns);
    queue_launch(attempt->queue,
                 &(struct kernel_call){&routine, tiles * ROUTINE_BLOCK_THREADS,
                                       WITH_ARGUMENTS(*gemm), .mirrors = {c, a, b}});
    queue_fetch(attempt->queue, c);
    multiply_plainly(gemm, a->host, b->host, expected);
    attempt->finding.work += (double)gemm->c.rows * gemm->c.columns * gemm->a.columns;

    char place[64];
    snprintf(place, sizeof place, "the %u by %u product", gemm->c.rows, gemm->c.columns);
    bool ok = attempt_wait(attempt) && attempt_compare(attempt, c, expected, place);
    free(expected);
    return ok;
}

static bool try_shape(struct attempt *attempt, struct shape shape, uint32_t turn)
{
    struct gemm gemm;
    gemm.a = nth_layout(attempt, turn, shape.rows, shape.depth);
    gemm.b = nth_layout(attempt, turn + 1, shape.depth, shape.columns);
    gemm.c = nth_layout(attempt, turn + 2, shape.rows, shape.columns);
    gemm.alpha = attempt_random(attempt) | 1; /* an even one would hide a wrong top bit */
    gemm.beta = attempt_random(attempt) | 1;

    struct mirror a = mirror_new(attempt->queue, gemm.a, NULL);
    struct mirror b = mirror_new(attempt->queue, gemm.b, NULL);
    struct mirror c = mirror_new(attempt->queue, gemm.c, NULL);
    bool ok = attempt_ready(attempt) && multiply(attempt, &gemm, &a, &b, &c);
    mirror_free(attempt->queue, &a);
    mirror_free(attempt->queue, &b);
    mirror_free(attempt->queue, &c);
    return ok;
}

bool test_gemm(struct attempt *attempt)
{
    queue_load(attempt->queue, &routine);
    uint32_t turn = attempt_random(attempt) % 3;
    for (size_t i = 0; i < COUNT_OF(shapes) - !attempt->info->is_gpu; i++)
        if (!try_shape(attempt, shapes[i], turn + i))
            return false;
    return true;
}
