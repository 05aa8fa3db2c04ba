#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

/* Writes 2 * size lower-case digits and a NUL. Returns `hex`. */
char *hex_encode(char *hex, const uint8_t *bytes, size_t size);

/* False unless `hex` is exactly 2 * size digits; `bytes` is then undefined. NULL is not hex. */
MUST_CHECK bool hex_decode(uint8_t *bytes, size_t size, const char *hex);
