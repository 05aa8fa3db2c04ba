/* Stands in for libOpenCL.so.1, with GPUs that can be listed but not opened. Each gives its place
 * on the bus in another way. With FAKE_OPENCL_FAILS set, the driver fails. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

struct _cl_device_id { /* NOLINT(bugprone-reserved-identifier,cert-dcl*): the header's name */
    const char *name, *extensions;
    cl_device_info place_question;
};

enum { BUS_NV = 0x4008, SLOT_NV = 0x4009 };

static const struct _cl_device_id gpus[] = {
    {"Standard", "cl_khr_icd cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR},
    {"Old NVIDIA", "cl_nv_device_attribute_query", BUS_NV},
    {"Old AMD", "cl_amd_device_attribute_query", CL_DEVICE_TOPOLOGY_AMD},
    {"Nowhere", "", 0},
};

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    (void)num_entries;
    *platforms = NULL;
    *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)platform, (void)device_type, (void)num_entries;
    for (*num_devices = 0; *num_devices < sizeof gpus / sizeof *gpus; ++*num_devices)
        devices[*num_devices] = (cl_device_id)&gpus[*num_devices];
    return getenv("FAKE_OPENCL_FAILS") ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

static cl_int tell_place(cl_device_info question, void *answer)
{
    if (question == CL_DEVICE_PCI_BUS_INFO_KHR)
        *(cl_device_pci_bus_info_khr *)answer = (cl_device_pci_bus_info_khr){0, 1, 0, 0};
    else if (question == CL_DEVICE_TOPOLOGY_AMD)
        *(cl_device_topology_amd *)answer = (cl_device_topology_amd){
            .pcie = {CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, .bus = (cl_char)0xc3, .device = 2}};
    else
        *(cl_uint *)answer = question == BUS_NV ? 0x3b : 4 << 3;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if (!param_value) {
        *param_value_size_ret = strlen(device->extensions) + 1;
        return CL_SUCCESS;
    }
    if ((param_name == SLOT_NV ? BUS_NV : param_name) == device->place_question)
        return tell_place(param_name, param_value);
    if (param_name >= CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
        return CL_INVALID_VALUE;
    memset(param_value, 0, param_value_size);
    if (param_name == CL_DEVICE_TYPE)
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
    if (param_name == CL_DEVICE_EXTENSIONS)
        strncpy(param_value, device->extensions, param_value_size);
    if (param_name == CL_DEVICE_NAME || param_name == CL_DRIVER_VERSION)
        strncpy(param_value, device->name, param_value_size);
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void (*pfn_notify)(const char *, const void *, size_t, void *),
                           void *user_data, cl_int *errcode_ret)
{
    (void)properties, (void)num_devices, (void)devices, (void)pfn_notify, (void)user_data;
    *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}
