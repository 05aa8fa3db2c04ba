/* A GPU thread's search of one run. The file that includes it first includes a kernel, and defines
 * `struct finds`, where candidates go, and report(), which is false once there is no more room. */
#ifndef ALGOS_ROUNDS_SEARCH_H
#define ALGOS_ROUNDS_SEARCH_H

enum { WAYS_MAX = 4 };

/* It takes `ways` steps between branches. */
HASH_FN void search_run(JOB_SPACE const kernel_job *job, u32 first, int ways, struct mix mix,
                        struct finds finds)
{
    struct run run;
    run_begin(&run, job, first);
#pragma unroll 1
    for (u32 turn = 0; turn < RUN_STEPS / ways; turn++) {
        bool found[WAYS_MAX], any = false;
        UNROLL
        for (int way = 0; way < ways; way++) {
            mix.is_odd_step = way % 2;
            found[way] = run_step(&run, job, turn * ways + way, mix) == 0;
            any |= found[way];
        }
        if (__builtin_expect(!any, 1))
            continue;
        /* Leaving keeps the count from wrapping, and an easy target from queueing on it. */
        UNROLL
        for (int way = 0; way < ways; way++)
            if (found[way] && !report(finds, first + turn * ways + way))
                return;
    }
}

#endif
