/* Linear blends of floats from 0 to 1, against the same in double precision. */
#include <math.h>

#include "check/attempt.h"

DECLARE_ROUTINE(mix)
static const struct routine routine = ROUTINE_IN("check/kernels", mix);

enum { GPU_COUNT = (1 << 23) + 1, CPU_COUNT = (1 << 16) + 1, OPERANDS = 3 };
static const double RELATIVE_ERROR = 1e-3, ABSOLUTE_ERROR = 1e-6;

union number {
    float value;
    uint32_t bits;
};

static double value_of(uint32_t bits)
{
    return (union number){.bits = bits}.value;
}

static uint32_t bits_of(double value)
{
    return (union number){.value = (float)value}.bits;
}

static bool compare(struct attempt *attempt, const uint32_t *operands, const uint32_t *results,
                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double a = value_of(operands[i]), b = value_of(operands[count + i]);
        double expected = a + (b - a) * value_of(operands[2 * count + i]);
        double error = fabs(value_of(results[i]) - expected);
        if (isnan(error) || (error > ABSOLUTE_ERROR && error > RELATIVE_ERROR * expected))
            return attempt_wrong(attempt, i, bits_of(expected), results[i], "floats: %.9g for %.9g",
                                 value_of(results[i]), expected);
    }
    return true;
}

static bool blend(struct attempt *attempt, const struct mirror *operands,
                  const struct mirror *results)
{
    const uint32_t count = results->layout.columns;
    for (size_t i = 0; i < layout_words(operands->layout); i++)
        operands->host[i] = bits_of(attempt_random(attempt) * 0x1p-32);
    for (size_t i = 0; i < count; i++)
        results->host[i] = bits_of(NAN);
    queue_send(attempt->queue, operands);
    queue_send(attempt->queue, results);
    queue_launch(attempt->queue, &(struct kernel_call){&routine, count, WITH_ARGUMENTS(count),
                                                       .mirrors = {results, operands}});
    queue_fetch(attempt->queue, results);
    attempt->finding.work = count;
    return attempt_wait(attempt) && compare(attempt, operands->host, results->host, count);
}

bool test_mix(struct attempt *attempt)
{
    uint32_t count = attempt->info->is_gpu ? GPU_COUNT : CPU_COUNT;
    queue_load(attempt->queue, &routine);
    struct mirror operands = mirror_new(attempt->queue, layout_row_major(OPERANDS, count, 0), NULL);
    struct mirror results = mirror_new(attempt->queue, layout_row_major(1, count, 0), NULL);
    bool ok = attempt_ready(attempt) && blend(attempt, &operands, &results);
    mirror_free(attempt->queue, &operands);
    mirror_free(attempt->queue, &results);
    return ok;
}
