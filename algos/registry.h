/* Every algorithm, a line each, with the kernels that it brings. ALGO(x) names the descriptor
 * algo_x, and KERNEL(x) the file algos/kernels/x.h. */
#pragma once

/* clang-format off */
#define REGISTRY(ALGO, KERNEL)                       \
    ALGO(blake)     KERNEL(blake14)                  \
    ALGO(blakecoin) KERNEL(blake8)                   \
    ALGO(vanilla)                                    \
    ALGO(decred)    KERNEL(decred) KERNEL(decred_solo) \
    ALGO(sha1)      KERNEL(sha1)                     \
    ALGO(sha256d)   KERNEL(sha256d)
/* clang-format on */

#define REGISTRY_SKIP(name)
#define EACH_ALGO(DO) REGISTRY(DO, REGISTRY_SKIP)
#define EACH_KERNEL(DO) REGISTRY(REGISTRY_SKIP, DO)
