/* The OpenCL loader, opened at run time so that the program starts where there is none. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "engine/device.h"

/* clang-format off */
#define EACH_OPENCL_CALL(CALL)                                                    \
    CALL(GetPlatformIDs) CALL(GetDeviceIDs) CALL(GetDeviceInfo)                   \
    CALL(CreateContext) CALL(ReleaseContext)                                      \
    CALL(CreateCommandQueue) CALL(ReleaseCommandQueue) CALL(Flush) CALL(Finish)   \
    CALL(CreateProgramWithSource) CALL(BuildProgram) CALL(GetProgramBuildInfo)    \
    CALL(ReleaseProgram)                                                          \
    CALL(CreateKernel) CALL(SetKernelArg) CALL(EnqueueNDRangeKernel)              \
    CALL(ReleaseKernel)                                                           \
    CALL(CreateBuffer) CALL(EnqueueReadBuffer) CALL(EnqueueWriteBuffer)           \
    CALL(ReleaseMemObject)                                                        \
    CALL(EnqueueMapBuffer) CALL(EnqueueUnmapMemObject)                            \
    CALL(GetEventInfo) CALL(GetEventProfilingInfo) CALL(RetainEvent) CALL(ReleaseEvent)
/* clang-format on */

/* api.Flush is clFlush, and so on. */
struct opencl_api {
#define OPENCL_POINTER(name) __typeof__(cl##name) *(name);
    EACH_OPENCL_CALL(OPENCL_POINTER)
};

/* Every platform's devices. A device_info's ordinal is a position among them. */
struct opencl_census {
    struct opencl_api api;
    cl_uint count;
    cl_device_id id[DEVICES_MAX];
};

/* No loader or no platform means no devices; a driver that fails is an error. */
MUST_CHECK bool opencl_take_census(struct opencl_census *census, struct error *error);

/* Explains a failure of `device`, or of a driver as a whole if that is NULL. DEVICE_OK, with
 * `error` untouched, for CL_SUCCESS. */
enum device_status opencl_status(cl_int code, const struct device_info *device,
                                 struct error *error);
