/* A thread that does one chore at once, and then twice a second. */
#pragma once

#include <stdbool.h>

struct chore {
    void *context;
    /* Optional. It may hang, as a sick card's driver does, so it touches only `context`. */
    void (*gather)(void *context);
    /* Follows each gather, but never once ticker_stop has returned. */
    void (*act)(void *context);
};

struct ticker;

struct ticker *ticker_start(struct chore chore);
/* Prompt. False if it left the thread behind in `gather`: the context must then not be freed. */
bool ticker_stop(struct ticker *ticker);
