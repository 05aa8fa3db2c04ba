/* One kernel, in each of its mixes of pipes. The build compiles this file for every kernel. */
#include "cuda/scan.h"
#include "cuda/words.cuh"

#include KERNEL_FILE

/* Says that an argument needs no copy, even though its address is taken. */
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700
#define IN_PLACE
#else
#define IN_PLACE __grid_constant__
#endif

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

/* The job comes by value: it is then in the constant bank, and each launch has its own. A thread
 * takes WAYS steps between branches, and has as many registers as leave room for BLOCKS blocks. */
template <int SUMS, int SHIFTS, int WAYS, int BLOCKS>
__global__ void __launch_bounds__(SCAN_BLOCK_THREADS, BLOCKS)
    JOIN(scan_, KERNEL)(const IN_PLACE kernel_job job, const IN_PLACE struct scan scan)
{
    const struct mix mix = {SUMS, SHIFTS, scan.power};
    const u32 first = scan.base + (blockIdx.x * SCAN_BLOCK_THREADS + threadIdx.x) * RUN_STEPS;
    struct run run;
    run_begin(&run, &job, first);
#pragma unroll 1
    for (u32 step = 0; step < RUN_STEPS; step += WAYS) {
        __builtin_assume(step % WAYS == 0);
        u32 tested[WAYS];
        bool found = false;
        UNROLL
        for (int way = 0; way < WAYS; way++) {
            tested[way] = run_step(&run, &job, step | way, mix);
            found |= tested[way] == 0;
        }
        if (__builtin_expect(!found, 1))
            continue;
        /* Leaving keeps the count from wrapping, and an easy target from queueing on it. */
        UNROLL
        for (int way = 0; way < WAYS; way++)
            if (tested[way] == 0 && !report(scan, first + step + way))
                return;
    }
}

#define VARIANT(name, ...) {(const void *)JOIN(scan_, KERNEL) < __VA_ARGS__ >, name, RUN_STEPS},

const struct cuda_variant JOIN(cuda_variants_,
                               KERNEL)[] = {KERNEL_MIXES(VARIANT) VARIANT("plain", 0, 0, 1, 2){}};
