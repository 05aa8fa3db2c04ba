#include "engine/contest.h"

#include <math.h>

#include "util/sample.h"

/* Of a pool's jobs, or a quick chain's blocks. */
static const double JOB_SECONDS = 20;
/* Student's t for 5 degrees of freedom: noise alone passes it one time in forty. */
static const double STANDARD_ERRORS = 2.57;
static const double LEAST_GAIN = 0.002;

size_t contest_runner(const struct contest *contest, unsigned round, size_t turn)
{
    return round % 2 ? contest->count - 1 - turn : turn;
}

/* When a job ends, the scans in flight are wasted, the oldest of them by half. */
static double useful_rate(const struct entrant *entrant, unsigned round, unsigned scans_in_flight)
{
    double stale_seconds = (scans_in_flight - 0.5) * entrant->launch_seconds;
    return entrant->rate[round] * (1 - stale_seconds / JOB_SECONDS);
}

const struct entrant *contest_winner(const struct contest *contest, unsigned scans_in_flight)
{
    const struct entrant *usual = contest->entrant, *winner = usual;
    double best = LEAST_GAIN;
    for (const struct entrant *other = usual + 1; other < usual + contest->count; other++) {
        struct sample gains = {0};
        for (unsigned round = 0; round < CONTEST_ROUNDS; round++)
            sample_add(&gains, log(useful_rate(other, round, scans_in_flight) /
                                   useful_rate(usual, round, scans_in_flight)));
        double noise = STANDARD_ERRORS * sample_deviation(&gains) / sqrt(CONTEST_ROUNDS);
        if (sample_mean(&gains) > fmax(noise, best)) {
            best = sample_mean(&gains);
            winner = other;
        }
    }
    return winner;
}
