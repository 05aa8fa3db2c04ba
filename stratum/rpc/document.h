/* JSON from a server, parsed within limits, and quickly when most of it is hex. */
#pragma once

#include <jansson.h>

#include "util/error.h"

/* Parts are strings, commas and brackets; a block of the smallest transactions has 350,000. */
enum { NESTING_MAX = 32, PARTS_MAX = 1000000 };

/* An object or an array, or NULL. The error never quotes the text. */
json_t *document_parse(const char *text, size_t size, struct error *error);
