/* The CPU's instruction sets, and the kernels that each can run. */
#pragma once

#include "cpu/digests.h"
#include "cpu/scan.h"

/* A kernel that a set does not help is NULL. */
struct instruction_set {
    const char *name;
    bool (*is_present)(void);
    cpu_scan *scan[KERNEL_COUNT];
    cpu_digests *digests[DIGEST_COUNT];
};

enum { INSTRUCTION_SETS_MAX = 4 };

/* Fastest first. The last is the baseline, which has every kernel. */
struct instruction_sets {
    size_t count;
    const struct instruction_set *set[INSTRUCTION_SETS_MAX];
};

/* Keep the answer: asking is slow in a virtual machine. */
struct instruction_sets instruction_sets_present(void);
