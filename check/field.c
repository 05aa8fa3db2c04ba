#include "check/field.h"

#include "check/attempt.h"
#include "util/memory.h"

DECLARE_ROUTINE(field)
static const struct routine routine = ROUTINE_IN("check/kernels", field);

/* Sets of 32 elements, in whole blocks. */
enum { GPU_SETS = 4096, CPU_SETS = 32 };

const struct field fields[FIELD_COUNT] = {{32, {7, 3, 2}}, {64, {4, 3, 1}}, {128, {7, 2, 1}}};

element field_multiply(const struct field *field, element a, element b)
{
    assert(field->degree > 0 && field->degree <= FIELD_DEGREE_MAX);
    element top = (element)1 << (field->degree - 1), remainder = 1, product = 0;
    for (size_t i = 0; i < COUNT_OF(field->tap); i++)
        remainder |= (element)1 << field->tap[i];
    for (; b != 0; b >>= 1) {
        product ^= a * (b & 1);
        a = (a & ~top) << 1 ^ remainder * ((a & top) != 0);
    }
    return product;
}

static element gather(const uint32_t *planes, uint32_t degree, int bit)
{
    element value = 0;
    for (uint32_t i = degree; i-- > 0;)
        value = value << 1 | (planes[i] >> bit & 1);
    return value;
}

static void scatter(uint32_t *planes, uint32_t degree, int bit, element value)
{
    for (uint32_t i = 0; i < degree; i++, value >>= 1)
        planes[i] |= (uint32_t)(value & 1) << bit;
}

static void compute_plainly(const struct field *field, const struct mirror *operands,
                            uint32_t *results)
{
    const uint32_t degree = field->degree;
    for (uint32_t at = 0; at < layout_words(operands->layout); at += 2 * degree)
        for (int bit = 0; bit < FIELD_LANES; bit++) {
            element a = gather(operands->host + at, degree, bit);
            element b = gather(operands->host + at + degree, degree, bit);
            scatter(results + at, degree, bit, a ^ b);
            scatter(results + at + degree, degree, bit, field_multiply(field, a, b));
        }
}

static bool compute(struct attempt *attempt, const struct field *field,
                    const struct mirror *operands, const struct mirror *results)
{
    size_t elements = operands->layout.rows * FIELD_LANES;
    attempt_randomize(attempt, operands);
    attempt_randomize(attempt, results);
    queue_launch(attempt->queue, &(struct kernel_call){&routine, elements, WITH_ARGUMENTS(*field),
                                                       .mirrors = {results, operands}});
    queue_fetch(attempt->queue, results);
    uint32_t *expected = NEW(uint32_t, layout_words(results->layout));
    compute_plainly(field, operands, expected);
    attempt->finding.work += elements;

    char place[64];
    snprintf(place, sizeof place, "the sums and products in GF(2^%u)", field->degree);
    bool ok = attempt_wait(attempt) && attempt_compare(attempt, results, expected, place);
    free(expected);
    return ok;
}

bool test_field(struct attempt *attempt)
{
    queue_load(attempt->queue, &routine);
    bool ok = true;
    for (const struct field *field = fields; ok && field < fields + FIELD_COUNT; field++) {
        struct layout layout =
            layout_row_major(attempt->info->is_gpu ? GPU_SETS : CPU_SETS, 2 * field->degree, 0);
        struct mirror operands = mirror_new(attempt->queue, layout, NULL);
        struct mirror results = mirror_new(attempt->queue, layout, NULL);
        ok = attempt_ready(attempt) && compute(attempt, field, &operands, &results);
        mirror_free(attempt->queue, &operands);
        mirror_free(attempt->queue, &results);
    }
    return ok;
}
