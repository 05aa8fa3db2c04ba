/* The options of the `search` commands. Text is as it was typed, or NULL. */
#pragma once

#include "search/quarry.h"

struct search_options {
    const char *nonces, *target, *prefix, *text, *vault;
    unsigned bits;
    int count; /* -1 if not given */
    struct shard shard;
};

#define SEARCH_DEFAULTS                                                                \
    {                                                                                  \
        .vault = "deti_coins_v2_vault.txt", .bits = 20, .count = -1, .shard = { 0, 1 } \
    }
