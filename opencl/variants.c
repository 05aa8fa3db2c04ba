/* The build compiles this file for every kernel. */
#include "opencl/variants.h"

#include KERNEL_FILE

#define VARIANT(name, sums, shifts, ways, blocks) {name, KERNEL_FILE, #sums "," #shifts, RUN_STEPS},

const struct opencl_variant JOIN(opencl_variants_, KERNEL)[] = {
    KERNEL_MIXES(VARIANT) VARIANT("plain", 0, 0, 1, 1){0}};
