/* The one owner of every count. Any thread may call any function; none of them waits on I/O.
 * Devices and pools go by their position in the lists given to stats_new. */
#pragma once

#include "engine/snapshot.h"

struct stats;

/* `pools` gives each pool's name, url, user and algo. Rates are means over `rate_seconds`. */
struct stats *stats_new(const struct device_list *devices, const struct pool_stats *pools,
                        size_t pool_count, const struct algo *first_algo, double rate_seconds);
void stats_free(struct stats *stats);

/* A copy, for the caller to snapshot_free. */
struct snapshot *stats_snapshot(struct stats *stats);

void stats_set_sensors(struct stats *stats, size_t device, const struct sensors *sensors);
