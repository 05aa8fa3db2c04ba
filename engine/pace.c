#include "engine/pace.h"

#include <math.h>

/* Whatever the settings, so that the miner can stop promptly and a hang stands out. */
static const double LONGEST_SCAN_SECONDS = 0.4;
static const double FADE = 0.75;

enum { FIRST_SCAN = 1 << 12 };

double launch_seconds(const struct launch_settings *settings, enum kernel kernel)
{
    if (settings->seconds > 0)
        return settings->seconds;
    double tuned = settings->tuned[kernel].seconds;
    return tuned > 0 ? tuned : USUAL_SCAN_SECONDS;
}

void pace_record(struct pace *pace, uint64_t hashes, double seconds)
{
    pace->hashes = pace->hashes * FADE + (double)hashes;
    pace->seconds = pace->seconds * FADE + seconds;
    if (pace->seconds > 0)
        pace->best_rate = fmax(pace->best_rate, pace->hashes / pace->seconds);
}

static double indexes_in(const struct pace *pace, double seconds)
{
    return pace->seconds > 0 ? seconds * pace->hashes / pace->seconds : FIRST_SCAN;
}

/* Keeps only the top bits, so that scans start and end on the round numbers that kernels like. */
static uint64_t rounded(double size)
{
    enum { BITS_KEPT = 6 };
    uint64_t whole = (uint64_t)fmin(fmax(size, 1), 0x1p32);
    int dropped = 64 - __builtin_clzll(whole) - BITS_KEPT;
    return dropped > 0 ? whole >> dropped << dropped : whole;
}

uint64_t pace_indexes_in(const struct pace *pace, double seconds)
{
    return rounded(indexes_in(pace, seconds));
}

uint64_t pace_next_size(const struct pace *pace, const struct launch_settings *settings,
                        const struct work *work)
{
    /* Where a scan's fixed cost is most of its time, smaller scans measure a lower rate, which
     * would make them smaller still. */
    double seconds = launch_seconds(settings, work->job.kernel);
    double size = fmax(indexes_in(pace, seconds), fmax(seconds * pace->best_rate / 4, FIRST_SCAN));
    if (settings->intensity > 0) {
        /* ccminer's fraction is linear: 20.5 is 1.5 * 2^20. */
        double whole = floor(settings->intensity);
        size = ldexp(1 + settings->intensity - whole, (int)whole);
    }
    size = fmin(size, indexes_in(pace, LONGEST_SCAN_SECONDS));
    return rounded(fmin(size, CANDIDATES_MAX / 2.0 / work->candidate_odds));
}
