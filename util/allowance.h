/* A token bucket. Zero-initialised, it is full. An infinite rate is no limit. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct allowance {
    double full_at;
};

static inline bool allowance_left(const struct allowance *allowance, double per_second,
                                  double burst, double now)
{
    return allowance->full_at - now <= (burst - 1) / per_second;
}

static inline void allowance_spend(struct allowance *allowance, double per_second, double now)
{
    allowance->full_at = fmax(allowance->full_at, now) + 1 / per_second;
}
