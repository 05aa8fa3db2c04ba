/* SHA-1 (FIPS 180-4), written plainly. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void sha1(const void *bytes, size_t size, uint8_t digest[20]);

/* Hashes one block of big-endian words into `state`. */
void sha1_compress(uint32_t state[5], const uint32_t block[16]);

/* The state after a message's first `blocks` blocks of 64 bytes. */
void sha1_midstate(const void *bytes, size_t blocks, uint32_t state[5]);
