/* One kernel in one variant. The host puts the kernel's header before this file. */

/* `found` is a struct candidates. False once there is no more room. */
HASH_FN bool report(JOB_SPACE const struct opencl_scan *scan, __global u32 *found, u32 index)
{
    if (index < scan->first || index > scan->last)
        return true;
    u32 slot = atomic_inc(found);
    if (slot < CANDIDATES_MAX)
        found[1 + slot] = index;
    return slot < CANDIDATES_MAX;
}

HASH_FN void search(JOB_SPACE const struct opencl_scan *scan, __global u32 *found)
{
    JOB_SPACE const kernel_job *job = (JOB_SPACE const kernel_job *)scan->job;
    const struct mix mix = {SUMS, SHIFTS, scan->power};
    const u32 number = scan->first / RUN_STEPS + (u32)get_global_id(0);
    if (number > scan->last / RUN_STEPS)
        return;
    struct run run;
    run_begin(&run, job, number * RUN_STEPS);
#pragma unroll 1
    for (u32 turn = 0; turn < RUN_STEPS / WAYS; turn++) {
        u32 tested[WAYS];
        bool any = false;
        UNROLL
        for (int way = 0; way < WAYS; way++) {
            tested[way] = run_step(&run, job, turn * WAYS | way, mix);
            any |= tested[way] == 0;
        }
        if (__builtin_expect(!any, 1))
            continue;
        /* Leaving keeps the count from wrapping. */
        UNROLL
        for (int way = 0; way < WAYS; way++)
            if (tested[way] == 0 && !report(scan, found, number * RUN_STEPS + turn * WAYS + way))
                return;
    }
}

#define SCAN_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

#if WITH_PTX
SCAN_KERNEL void scan(const struct opencl_scan scan, __global u32 *found)
{
    search(&scan, found);
}
#else
SCAN_KERNEL void scan(__constant struct opencl_scan *scan, __global u32 *found)
{
    search(scan, found);
}
#endif
