/* The CPU's whole digests: a function for each such kernel and instruction set. */
#pragma once

#include <stdint.h>

#include "algos/registry.h"

struct batch;

/* The matrices are aligned for the widest vectors. */
typedef void cpu_digests(const struct batch *batch, uint32_t *digests, const uint32_t *records);

#define DECLARE_DIGESTS(name) \
    cpu_digests digests_baseline_##name, digests_avx2_##name, digests_avx512_##name;
EACH_DIGEST(DECLARE_DIGESTS)
cpu_digests digests_sha_sha256d_nonces;
