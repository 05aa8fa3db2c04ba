/* BLAKE-256 with no salt, written plainly. The standard has 14 rounds, Blakecoin 8. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void blake256(const void *bytes, size_t size, int rounds, uint8_t digest[32]);

/* The state after a message's first `blocks` blocks of 64 bytes. */
void blake256_midstate(const void *bytes, size_t blocks, int rounds, uint32_t state[8]);
