/* One function for each command. */
#pragma once

#include "cli/options.h"

enum exit_status command_mine(const struct options *options, char **argv);
enum exit_status command_benchmark(const struct options *options);
enum exit_status command_list_devices(const struct options *options);
enum exit_status command_self_test(const struct options *options);
enum exit_status command_help(const struct options *options);
enum exit_status command_version(void);
