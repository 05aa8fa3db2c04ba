/* Builds kernels from the embedded sources. */
#pragma once

#include "opencl/context.h"

/* Whether it takes the inline PTX of opencl/words.cl, and so can run a mix of pipes. */
bool opencl_takes_ptx(const struct device_info *info);

/* Compiles opencl/words.cl and then the files at `paths` as one, with the compiler's `options`.
 * NULL ends the paths. The caller releases the program. */
enum device_status opencl_build(const struct opencl_context *cl, const char *const *paths,
                                const char *options, cl_program *program, struct error *error);
