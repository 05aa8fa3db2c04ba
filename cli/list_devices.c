#include "cli/commands.h"
#include "cli/devices.h"
#include "engine/device.h"
#include "util/text.h"

/* On stderr and in this form, because that is where and how ccminer's wrappers look for it. */
static void print_device(const struct device_info *info)
{
    char name[sizeof info->name];
    TEXT_COPY(name, info->name);
    text_make_printable(name);
    fprintf(stderr, "%s: ", device_label(info).text);
    if (info->sm > 0)
        fprintf(stderr, "SM %u.%u %s @ %u MHz (MEM %u)\n", info->sm / 10, info->sm % 10, name,
                info->core_mhz, info->memory_mhz);
    else
        fprintf(stderr, "%s (%s)\n", name, info->backend->name);
}

enum exit_status command_list_devices(const struct options *options)
{
    struct device_list found;
    enum exit_status status = devices_find(options, &found);
    for (size_t i = 0; status == EXIT_OK && i < found.count; i++)
        print_device(&found.info[i]);
    return status;
}
