/* The name that someone probably meant to type. */
#pragma once

#include <stddef.h>

/* Set `typed`, zero the rest, and offer each right name in turn. */
struct suggestion {
    const char *typed;
    const char *name; /* the nearest so far, or NULL while none is near */
    size_t distance;
};

/* Near means a few slips of the finger apart in any letter case, or that one begins the other. */
void suggestion_offer(struct suggestion *suggestion, const char *name);
