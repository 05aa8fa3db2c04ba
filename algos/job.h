/* What a kernel needs to search one message: everything that the index does not touch. */
#pragma once

#include <stdint.h>

enum { JOB_WORDS = 64 };

/* A plain value. Only algos/ and the devices look inside, except at `kernel`. */
struct job {
    uint32_t kernel; /* which kernel runs it */
    uint32_t word[JOB_WORDS];
};
