/* SHA-256 (FIPS 180-4), written plainly. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `digest` may overlap `bytes`. */
void sha256(const void *bytes, size_t size, uint8_t digest[32]);
void sha256d(const void *bytes, size_t size, uint8_t digest[32]);

/* The state after a message's first `blocks` blocks of 64 bytes. */
void sha256_midstate(const void *bytes, size_t blocks, uint32_t state[8]);
