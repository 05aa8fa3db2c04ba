#pragma once

#include "util/buffer.h"
#include "util/error.h"

/* Reads a whole UTF-8 file into an empty buffer, without its byte order mark. The text then has no
 * NUL but its last. The error names the path. Free the buffer whatever it returns. */
MUST_CHECK bool file_read_text(const char *path, size_t most_bytes, struct buffer *text,
                               struct error *error);
