#include "opencl/loader.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

enum { PLATFORMS_MAX = 16 };

static const char LOADER[] = "libOpenCL.so.1";

/* In the whole process, so that a preloaded tool such as Oclgrind stands in for the loader. */
static bool find_calls(struct opencl_api *api, struct error *error)
{
    const char *missing = NULL;
#define FIND(name)                               \
    api->name = dlsym(RTLD_DEFAULT, "cl" #name); \
    missing = api->name ? missing : "cl" #name;
    EACH_OPENCL_CALL(FIND)
    return !missing || fail(error, "%s lacks %s; install an OpenCL loader of version 1.2 or later",
                            LOADER, missing);
}

static cl_int add_devices(struct opencl_census *census, cl_platform_id platform)
{
    cl_uint room = DEVICES_MAX - census->count, count = 0;
    cl_int code = census->api.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room,
                                           census->id + census->count, &count);
    if (code == CL_SUCCESS)
        census->count += count < room ? count : room;
    return code == CL_DEVICE_NOT_FOUND ? CL_SUCCESS : code;
}

bool opencl_take_census(struct opencl_census *census, struct error *error)
{
    census->count = 0;
    /* Never unloaded: drivers leave threads running. */
    if (!dlopen(LOADER, RTLD_NOW | RTLD_GLOBAL))
        return true;
    if (!find_calls(&census->api, error))
        return false;

    cl_platform_id platforms[PLATFORMS_MAX];
    cl_uint count = 0;
    cl_int code = census->api.GetPlatformIDs(PLATFORMS_MAX, platforms, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR)
        return true;
    for (cl_uint i = 0; !code && i < count && i < PLATFORMS_MAX && census->count < DEVICES_MAX; i++)
        code = add_devices(census, platforms[i]);
    return opencl_status(code, NULL, error) == DEVICE_OK;
}

static const char *cure(cl_int code)
{
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "another program may hold the device";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
        return "memory is short; close other programs that use the device";
    default:
        return "see whether clinfo works, look in dmesg, and undo any overclock";
    }
}

enum device_status opencl_status(cl_int code, const struct device_info *device, struct error *error)
{
    if (code == CL_SUCCESS)
        return DEVICE_OK;
    if (device)
        fail(error, "%s failed (OpenCL error %d): %s", device->name, code, cure(code));
    else
        fail(error,
             "an OpenCL driver failed (error %d): see whether clinfo works, or leave opencl out "
             "with --backend",
             code);
    /* This is how drivers report a kernel that crashed, and NVIDIA's then stays broken. */
    bool crashed = code == CL_OUT_OF_RESOURCES || code == CL_INVALID_COMMAND_QUEUE ||
                   code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return crashed ? DEVICE_LOST : DEVICE_FAILED;
}
