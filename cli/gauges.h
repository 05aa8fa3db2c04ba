/* What a benchmark learns by looking at many snapshots: how steady the rate is, and the power. */
#pragma once

#include "engine/snapshot.h"
#include "util/sample.h"

struct gauge {
    struct sample rate; /* over slices of time, which begin and end with a scan */
    struct sample watts;
    double slice_began;
    uint64_t hashes_before;
};

/* Set `settled_at`, and zero the rest. */
struct gauges {
    double settled_at; /* the power before then is still on its way up */
    struct gauge device[DEVICES_MAX];
};

void gauges_read(struct gauges *gauges, const struct snapshot *now);

/* The standard deviation of the total rate, in hashes a second. NAN if the run was too short. */
double gauges_total_deviation(const struct gauges *gauges, const struct snapshot *end);
/* Of each card once. NAN unless every device has a reading. */
double gauges_total_watts(const struct gauges *gauges, const struct snapshot *end);
