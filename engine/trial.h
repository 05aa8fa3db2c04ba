/* Timed scans around a known answer, each of them checked. */
#pragma once

#include "engine/fault.h"
#include "engine/known.h"
#include "engine/pace.h"

struct trial {
    struct device *device;
    const struct known_answer *answer;
    struct fault *fault; /* for when a function returns false */
};

/* One short scan. A variant's first loads or compiles its code, so it comes before any timing. */
MUST_CHECK bool trial_prove(const struct trial *trial, unsigned variant);

struct heat {
    unsigned variant;
    double launch_seconds;
    double seconds; /* that it may last, though it always has one scan */
};

/* Keeps the device as busy as a worker would. `pace` sizes the scans, and learns from them. */
MUST_CHECK bool trial_run(const struct trial *trial, struct heat heat, struct pace *pace,
                          double *rate);
