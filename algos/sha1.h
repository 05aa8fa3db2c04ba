/* SHA-1 (FIPS 180-4), written plainly. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void sha1(const void *bytes, size_t size, uint8_t digest[20]);

/* The state after a message's first `blocks` blocks of 64 bytes. */
void sha1_midstate(const void *bytes, size_t blocks, uint32_t state[5]);
