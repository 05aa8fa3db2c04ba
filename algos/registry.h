/* Every algorithm, a line each, with the kernels that it brings. ALGO(x) names the descriptor
 * algo_x, KERNEL(x) the file algos/kernels/x.h, and DIGEST(x) the file algos/digests/x.h. */
#pragma once

/* clang-format off */
#define REGISTRY(ALGO, KERNEL, DIGEST)                                             \
    ALGO(blake)     KERNEL(blake14) DIGEST(blake14_nonces) DIGEST(blake14_records) \
    ALGO(blakecoin) KERNEL(blake8)  DIGEST(blake8_nonces)  DIGEST(blake8_records)  \
    ALGO(vanilla)                                                                  \
    ALGO(decred)    KERNEL(decred)  DIGEST(decred_nonces)  KERNEL(decred_solo)     \
    ALGO(sha1)      KERNEL(sha1)    DIGEST(sha1_nonces)    DIGEST(sha1_records)    \
                    KERNEL(text_block) KERNEL(text_long)                           \
    ALGO(sha256d)   KERNEL(sha256d) DIGEST(sha256d_nonces)
/* clang-format on */

#define REGISTRY_SKIP(name)
#define EACH_ALGO(DO) REGISTRY(DO, REGISTRY_SKIP, REGISTRY_SKIP)
#define EACH_KERNEL(DO) REGISTRY(REGISTRY_SKIP, DO, REGISTRY_SKIP)
#define EACH_DIGEST(DO) REGISTRY(REGISTRY_SKIP, REGISTRY_SKIP, DO)

/* A device compiles one file once for each kernel, with -DKERNEL=name. These spell that name. */
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define QUOTE_NOW(text) #text
#define QUOTE(text) QUOTE_NOW(text)
/* clang-format off */
#define KERNEL_FILE QUOTE(algos/kernels/KERNEL.h) /* NOLINT(bugprone-macro-parentheses) */
#define DIGEST_FILE QUOTE(algos/digests/KERNEL.h) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
