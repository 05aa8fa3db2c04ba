/* Ways to run one kernel, the rates that they reached, and which of them is best. */
#pragma once

#include <stddef.h>

enum { CONTEST_ROUNDS = 6, ENTRANTS_MAX = 12 };

struct entrant {
    unsigned variant;
    double launch_seconds;
    double rate[CONTEST_ROUNDS];
};

/* The first entrant is the default. */
struct contest {
    size_t count;
    struct entrant entrant[ENTRANTS_MAX];
};

/* Who runs at that turn of a round. Every other round goes backwards, which cancels a drift. */
size_t contest_runner(const struct contest *contest, unsigned round, size_t turn);

/* The default, unless another does more useful work by more than the noise. */
const struct entrant *contest_winner(const struct contest *contest, unsigned scans_in_flight);
