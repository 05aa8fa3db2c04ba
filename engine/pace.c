#include "engine/pace.h"

#include <math.h>

#include "engine/device.h"

/* Two of these in flight leave a dead job within 25 ms, and wake the host seldom enough. */
static const double USUAL_SCAN_SECONDS = 0.010;
/* Whatever the settings, so that the miner can stop promptly and a hang stands out. */
static const double LONGEST_SCAN_SECONDS = 0.4;
static const double FADE = 0.75;

enum { FIRST_SCAN = 1 << 12 };

void pace_record(struct pace *pace, uint64_t hashes, double seconds)
{
    pace->hashes = pace->hashes * FADE + (double)hashes;
    pace->seconds = pace->seconds * FADE + seconds;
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
                        double candidate_odds)
{
    double size = indexes_in(pace, settings->seconds > 0 ? settings->seconds : USUAL_SCAN_SECONDS);
    if (settings->intensity > 0) {
        /* ccminer's fraction is linear: 20.5 is 1.5 * 2^20. */
        double whole = floor(settings->intensity);
        size = ldexp(1 + settings->intensity - whole, (int)whole);
    }
    size = fmin(size, indexes_in(pace, LONGEST_SCAN_SECONDS));
    return rounded(fmin(size, CANDIDATES_MAX / 2.0 / candidate_odds));
}
