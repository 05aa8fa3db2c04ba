#include "engine/meter.h"

#include <math.h>

/* Longer than any scan: a gap this long is a stall, not a scan that has yet to end. */
static const double LONGEST_GAP_SECONDS = 1;

static double rate_between(struct meter_mark from, struct meter_mark to)
{
    return to.at > from.at ? (double)(to.hashes - from.hashes) / (to.at - from.at) : 0;
}

static struct meter_mark nth_newest(const struct meter *meter, size_t n)
{
    return meter->marks[(meter->mark_count - 1 - n) % METER_MARKS];
}

void meter_add(struct meter *meter, uint64_t hashes, double window, double now)
{
    meter->latest = (struct meter_mark){now, meter->latest.hashes + hashes};
    if (meter->first.at == 0)
        meter->first = meter->latest;
    if (meter->mark_count == 0 || now - nth_newest(meter, 0).at >= window / (METER_MARKS - 2))
        meter->marks[meter->mark_count++ % METER_MARKS] = meter->latest;
}

double meter_recent_rate(const struct meter *meter, double window, double now)
{
    struct meter_mark to = meter->latest;
    to.at = fmax(to.at, now - LONGEST_GAP_SECONDS);
    struct meter_mark from = to;
    for (size_t n = 0; n < meter->mark_count && n < METER_MARKS && to.at - from.at < window; n++)
        from = nth_newest(meter, n);
    return rate_between(from, to);
}

double meter_mean_rate(const struct meter *meter)
{
    return rate_between(meter->first, meter->latest);
}

void meter_forget_recent(struct meter *meter)
{
    meter->mark_count = 0;
}
