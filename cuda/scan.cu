/* One kernel, in each of its mixes of pipes. The build compiles this file for every kernel. */
#include "cuda/scan.h"
#include "cuda/words.cuh"

#include KERNEL_FILE

/* False once there is no more room. */
HASH_FN bool report(const struct scan &scan, u32 index)
{
    if (index < scan.first || index > scan.last)
        return true;
    u32 slot = atomicAdd(scan.count, 1);
    if (slot < scan.capacity)
        scan.entries[slot] = SCAN_FOUND | index;
    return slot < scan.capacity;
}

/* The job comes by value: it is then in the constant bank, and each launch has its own. */
template <int SUMS, int SHIFTS>
__global__ void __launch_bounds__(SCAN_BLOCK_THREADS, 2)
    JOIN(scan_, KERNEL)(const kernel_job job, const struct scan scan)
{
    const struct mix mix = {SUMS, SHIFTS, scan.power};
    const u32 first = scan.base + (blockIdx.x * SCAN_BLOCK_THREADS + threadIdx.x) * RUN_STEPS;
    struct run run;
    run_begin(&run, &job, first);
#pragma unroll 1
    for (u32 step = 0; step < RUN_STEPS; step++)
        if (__builtin_expect(run_step(&run, &job, step, mix) == 0, 0) &&
            !report(scan, first + step))
            return;
}

#define VARIANT(name, sums, shifts) \
    {(const void *)JOIN(scan_, KERNEL) < sums, shifts >, name, RUN_STEPS},

const struct cuda_variant JOIN(cuda_variants_,
                               KERNEL)[] = {KERNEL_MIXES(VARIANT) VARIANT("plain", 0, 0){}};
