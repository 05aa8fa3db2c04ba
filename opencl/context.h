/* One thread's hold on an OpenCL device. */
#pragma once

#include "opencl/loader.h"

struct opencl_context {
    struct opencl_api api;
    struct device_info info;
    cl_device_id id;
    cl_context context;
    /* Each keeps its own order, and they overlap. */
    cl_command_queue queue[SCANS_IN_FLIGHT_MAX];
};

/* A failure needs no opencl_close. */
enum device_status opencl_open(struct opencl_context *cl, const struct device_info *info,
                               struct error *error);
void opencl_close(struct opencl_context *cl);

/* Sleeps until an event of a flushed queue is complete, and releases it. NVIDIA's own waits spin.
 * It looks most often around `due`, the time on clock_now at which the event is expected. */
cl_int opencl_await(const struct opencl_context *cl, cl_event event, double due);
