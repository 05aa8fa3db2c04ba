/* The kernels' source text, which is built into the program. A part of the build adds files to it
 * with OPENCL_SOURCES. */
#pragma once

#include "util/buffer.h"

/* Appends the file at `path` in the tree, with each embedded file that it includes in its place.
 * They need include guards, since to a driver all this is one file. */
void sources_append(struct buffer *text, const char *path);
