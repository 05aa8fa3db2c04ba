/* The 80-byte header of Bitcoin and the chains that copied it. */
#pragma once

#include "algos/algo.h"

enum { BITCOIN_TIME_OFFSET = 68, BITCOIN_BITS_OFFSET = 72, BITCOIN_NONCE_OFFSET = 76 };
enum { BITCOIN_HEADER_SIZE = 80 };

/* The fields of a descriptor that this layout decides. */
#define BITCOIN_HEADER(prepare)                                                        \
    .family = FAMILY_BITCOIN, .header_size = BITCOIN_HEADER_SIZE,                      \
    .time_offset = BITCOIN_TIME_OFFSET, .bits_offset = BITCOIN_BITS_OFFSET,            \
    .nonce = {BITCOIN_NONCE_OFFSET, prepare}, .solo = {BITCOIN_NONCE_OFFSET, prepare}, \
    .difficulty_1 = BITCOIN_DIFFICULTY_1
