/* Every algorithm, a line each, with the kernels that it brings. ALGO(x) names the descriptor
 * algo_x, and KERNEL(x) the file algos/kernels/x.h. */
#pragma once

/* clang-format off */
#define REGISTRY(ALGO, KERNEL)                       \
    ALGO(blake)     KERNEL(blake14)                  \
    ALGO(blakecoin) KERNEL(blake8)                   \
    ALGO(vanilla)                                    \
    ALGO(decred)    KERNEL(decred) KERNEL(decred_solo) \
    ALGO(sha1)      KERNEL(sha1) KERNEL(text_block) KERNEL(text_long) \
    ALGO(sha256d)   KERNEL(sha256d)
/* clang-format on */

#define REGISTRY_SKIP(name)
#define EACH_ALGO(DO) REGISTRY(DO, REGISTRY_SKIP)
#define EACH_KERNEL(DO) REGISTRY(REGISTRY_SKIP, DO)

/* A device compiles one file once for each kernel, with -DKERNEL=name. These spell that name. */
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define QUOTE_NOW(text) #text
#define QUOTE(text) QUOTE_NOW(text)
/* clang-format off */
#define KERNEL_FILE QUOTE(algos/kernels/KERNEL.h) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
