/* Allocation that cannot fail: every input has a size limit, so running out is not recoverable. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

/* Passes on the result of any allocating call, or aborts if it is NULL. */
static inline void *must(void *allocation)
{
    if (!allocation) {
        fputs("midstate: out of memory\n", stderr);
        abort();
    }
    return allocation;
}

/* Zeroed, and never NULL, even for a count of 0. */
#define NEW(type, count) ((type *)must(calloc((count) > 0 ? (count) : 1, sizeof(type))))
