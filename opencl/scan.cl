/* One kernel in one variant. The host puts the kernel's header before this file. */

struct finds {
    JOB_SPACE const struct opencl_scan *scan;
    __global u32 *found; /* a struct candidates */
};

HASH_FN bool report(struct finds finds, u32 index)
{
    if (index < finds.scan->first || index > finds.scan->last)
        return true;
    u32 slot = atomic_inc(finds.found);
    if (slot < CANDIDATES_MAX)
        finds.found[1 + slot] = index;
    return slot < CANDIDATES_MAX;
}

#include "algos/rounds/search.h"

HASH_FN void search(JOB_SPACE const struct opencl_scan *scan, __global u32 *found)
{
    const struct mix mix = {SUMS, SHIFTS, scan->power, 0};
    const struct finds finds = {scan, found};
    const u32 number = scan->first / RUN_STEPS + (u32)get_global_id(0);
    if (number <= scan->last / RUN_STEPS)
        search_run((JOB_SPACE const kernel_job *)scan->job, number * RUN_STEPS, WAYS, mix, finds);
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
