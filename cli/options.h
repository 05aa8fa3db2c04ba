/* Everything that the operator asked for, checked and with its defaults filled in. */
#pragma once

#include "engine/device.h"
#include "monitor/monitor.h"
#include "stratum/config.h"
#include "util/log.h"

enum exit_status {
    EXIT_OK,
    EXIT_USAGE,
    EXIT_POOLS,
    EXIT_START_UP,
    EXIT_NO_DEVICE,
    EXIT_DEVICE_FAULT,
    EXIT_NOT_FOUND,
};

enum command {
    COMMAND_MINE,
    COMMAND_BENCHMARK,
    COMMAND_LIST_DEVICES,
    COMMAND_SELF_TEST,
    COMMAND_HELP,
    COMMAND_VERSION
};

/* One value for each chosen device, in the order of -d; the last repeats. Empty if not given. */
struct per_device {
    size_t count;
    double value[DEVICES_MAX];
};

struct options {
    enum command command;
    const struct algo *algo; /* NULL: benchmark them all */
    struct log log;
    bool json;

    struct pool_config *pools; /* best first, without the disabled ones */
    size_t pool_count;
    int retries;           /* failures in a row after which a pool is given up on; -1 for never */
    double retry_seconds;  /* the longest back-off */
    double time_limit;     /* seconds; 0 for none */
    uint64_t shares_limit; /* 0 for none */

    const char *backends;        /* --backend, as given; NULL for the default */
    const char *devices;         /* -d, as given; NULL for the default */
    unsigned gpu_threads;        /* -t; 0 for one a GPU */
    unsigned cpu_threads;        /* 0 for one a core */
    struct per_device intensity; /* 0 for automatic */
    const char *variant;         /* --variant: the kernel variant's name; NULL for the fastest */
    double launch_ms;            /* --launch-ms; 0 for the default */
    bool exit_on_fault;          /* --exit-on-fault: leave restarts to a service manager */

    struct monitor_config monitor;
    bool hide_difficulty;
    double rate_seconds;     /* -N */
    double rate_log_seconds; /* --max-log-rate */
};

/* Reads the command line and the config file that it names. Notes on ignored options are logged.
 * Call options_free whatever it returns. */
MUST_CHECK bool options_read(struct options *options, int argc, char **argv, struct error *error);
void options_free(struct options *options);
