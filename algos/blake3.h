/* BLAKE3 of a single chunk, written plainly. No header is longer, so there is no tree. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { BLAKE3_CHUNK_BYTES = 1024 };

/* `size` is at most BLAKE3_CHUNK_BYTES. */
void blake3(const void *bytes, size_t size, uint8_t digest[32]);

/* The state after the first `blocks` blocks of 64 bytes of a longer message. */
void blake3_midstate(const void *bytes, size_t blocks, uint32_t state[8]);
