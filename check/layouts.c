/* Matrices of random words fill a part of the card. All are numbered before any is read back, so a
 * write that lands in another one is seen too. */
#include "check/kernels/layouts.h"

#include <math.h>

#include "check/attempt.h"
#include "util/memory.h"

DECLARE_ROUTINE(layouts)
static const struct routine routine = ROUTINE_IN("check/kernels", layouts);

enum kind { ROW_MAJOR, COLUMN_MAJOR, PADDED, INTERLEAVED, KINDS };
static const char *const kind_names[] = {"row-major", "column-major", "padded", "interleaved"};

enum { MATRIX_BYTES_MAX = 256 << 20, GROUP_COLUMNS = 32, TILE_ROWS = 16 };

/* Its mirror is one long row, of which the matrix takes the start. */
struct matrix {
    struct mirror mirror;
    struct numbering numbering;
};

/* Nearly square, of no round size, and within `words`. */
static struct layout random_layout(struct attempt *attempt, enum kind kind, uint32_t words)
{
    uint32_t side = (uint32_t)sqrt(words);
    uint32_t rows = side - GROUP_COLUMNS - attempt_random(attempt) % 16;
    uint32_t columns = side - GROUP_COLUMNS - attempt_random(attempt) % 16;
    uint32_t padding = 1 + attempt_random(attempt) % GROUP_COLUMNS;
    if (kind == INTERLEAVED)
        return layout_interleaved(rows, columns | 1, GROUP_COLUMNS, 4 * padding);
    if (kind == ROW_MAJOR || (kind == PADDED && attempt_random(attempt) % 2))
        return layout_row_major(rows, columns, kind == PADDED ? padding : 0);
    return layout_column_major(rows, columns, kind == PADDED ? padding : 0);
}

/* A few rows at a time, which suits the host's cache in every layout. */
static void number_plainly(struct numbering numbering, uint32_t *matrix)
{
    const struct layout layout = numbering.layout;
    for (uint32_t top = 0; top < layout.rows; top += TILE_ROWS)
        for (uint32_t column = 0; column < layout.columns; column++)
            for (uint32_t row = top; row < top + TILE_ROWS && row < layout.rows; row++)
                matrix[layout_offset(layout, row, column)] =
                    numbering.first + numbering.step * (row * layout.columns + column);
}

static bool number_all(struct attempt *attempt, struct matrix *matrices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct numbering *numbering = &matrices[i].numbering;
        numbering->layout = random_layout(attempt, i % KINDS, matrices[i].mirror.layout.columns);
        numbering->first = attempt_random(attempt);
        numbering->step = attempt_random(attempt) | 1;
        size_t threads = layout_words(numbering->layout) / (4 * LAYOUTS_THREAD_QUADS) + 1;
        queue_launch(attempt->queue,
                     &(struct kernel_call){&routine, threads, WITH_ARGUMENTS(*numbering),
                                           .mirrors = {&matrices[i].mirror}});
        attempt->finding.work += 4.0 * numbering->layout.rows * numbering->layout.columns;
    }
    return attempt_wait(attempt);
}

static bool compare_all(struct attempt *attempt, const struct matrix *matrices, size_t count,
                        const uint32_t *background)
{
    size_t words = matrices->mirror.layout.columns;
    uint32_t *expected = NEW(uint32_t, words);
    bool ok = true;
    for (size_t i = 0; ok && i < count && !(attempt->may_stop && *attempt->may_stop); i++) {
        queue_fetch(attempt->queue, &matrices[i].mirror);
        memcpy(expected, background, words * sizeof *expected);
        number_plainly(matrices[i].numbering, expected);
        char place[64];
        snprintf(place, sizeof place, "matrix %zu, which is %s", i, kind_names[i % KINDS]);
        ok =
            attempt_wait(attempt) && attempt_compare(attempt, &matrices[i].mirror, expected, place);
    }
    free(expected);
    return ok;
}

/* The matrices share their host's side, and so start from the same background. */
static bool set_up(struct attempt *attempt, struct matrix *matrices, size_t count, uint32_t words,
                   const uint32_t *background)
{
    queue_load(attempt->queue, &routine);
    for (size_t i = 0; i < count; i++) {
        matrices[i].mirror = mirror_new(attempt->queue, layout_row_major(1, words, 0),
                                        i > 0 ? &matrices->mirror : NULL);
        if (i == 0 && matrices->mirror.host)
            memcpy(matrices->mirror.host, background, words * sizeof *background);
        queue_send(attempt->queue, &matrices[i].mirror);
        if (!attempt_ready(attempt))
            return fail(&attempt->finding.error,
                        "only %zu MiB were set up; try a lower --memory. %s",
                        i * words * sizeof *background >> 20, attempt->finding.error.text);
    }
    return true;
}

bool test_layouts(struct attempt *attempt)
{
    size_t count = (size_t)fmax(ceil((double)attempt->memory_bytes / MATRIX_BYTES_MAX), KINDS);
    uint32_t words = attempt->memory_bytes / count / sizeof(uint32_t);
    struct matrix *matrices = NEW(struct matrix, count);
    uint32_t *background = NEW(uint32_t, words);
    attempt_fill(attempt, background, words * sizeof *background);

    bool ok = set_up(attempt, matrices, count, words, background) &&
              number_all(attempt, matrices, count) &&
              compare_all(attempt, matrices, count, background);
    while (count > 0)
        mirror_free(attempt->queue, &matrices[--count].mirror);
    free(background);
    free(matrices);
    return ok;
}
