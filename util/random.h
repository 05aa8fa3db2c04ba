#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* From the kernel, so any thread may call it. It is a system call: keep it off hot paths. */
static inline uint64_t random_bits(void)
{
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0)
        abort();
    return bits;
}
