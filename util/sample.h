/* The mean and the scatter of some measurements, by Welford's method. Zero-initialise it. */
#pragma once

#include <math.h>

struct sample {
    double count, mean, squares;
};

static inline void sample_add(struct sample *sample, double value)
{
    double step = value - sample->mean;
    sample->mean += step / ++sample->count;
    sample->squares += step * (value - sample->mean);
}

/* NAN of none. */
static inline double sample_mean(const struct sample *sample)
{
    return sample->count > 0 ? sample->mean : NAN;
}

/* The standard deviation. NAN of fewer than two. */
static inline double sample_deviation(const struct sample *sample)
{
    return sample->count > 1 ? sqrt(sample->squares / (sample->count - 1)) : NAN;
}

/* The same, as a fraction of the mean. */
static inline double sample_spread(const struct sample *sample)
{
    return sample_deviation(sample) / sample->mean;
}
