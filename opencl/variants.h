/* What the host must know of each kernel before any driver has compiled it. */
#pragma once

#include "algos/registry.h"

enum { OPENCL_VARIANTS_MAX = 8 };

struct opencl_variant {
    const char *name; /* NULL after the last, which is the plain one */
    const char *path; /* of the kernel's header */
    unsigned run_steps;
    int sums, shifts, ways, blocks; /* as in cuda/scan.cu */
};

#define DECLARE_OPENCL_VARIANTS(name) \
    extern const struct opencl_variant opencl_variants_##name[OPENCL_VARIANTS_MAX + 1];
EACH_KERNEL(DECLARE_OPENCL_VARIANTS)
