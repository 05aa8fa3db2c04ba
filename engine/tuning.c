#include "engine/tuning.h"

#include <math.h>
#include <string.h>

#include "util/clock.h"

enum { HEATS = 2, WARM_UP_SCANS = 4, PROOF_INDEXES = 1 << 12 };

/* A challenger must beat variant 0 by more than the noise of so short a race. */
static const double WINNING_MARGIN = 1.02;
static const double LONGEST_HEAT_SECONDS = 0.025;

struct trial {
    struct device *device;
    const struct known_answer *answer;
    struct fault *fault;
};

/* One checked scan, whose speed is added to `pace`. */
static bool run(const struct trial *trial, unsigned variant, uint64_t count, struct pace *pace)
{
    const struct backend *backend = trial->device->backend;
    struct fault *fault = trial->fault;
    struct range range = known_range(trial->answer, count);
    struct candidates candidates;

    double began = clock_now();
    if (!device_ok(
            backend->start(trial->device, &trial->answer->work.job, variant, range, &fault->error),
            fault) ||
        !device_ok(backend->collect(trial->device, &candidates, &fault->error), fault))
        return false;
    pace_record(pace, range.count, clock_now() - began);

    if (known_check(trial->answer, &candidates, &fault->error))
        return true;
    fault->kind = FAULT_WRONG;
    return false;
}

/* The first scan of a variant loads its code, so its time says nothing. */
static bool prove(const struct trial *trial, unsigned variant)
{
    return run(trial, variant, PROOF_INDEXES, &(struct pace){0});
}

static bool race(const struct trial *trial, unsigned variants, double seconds,
                 struct tuned_kernel *tuned)
{
    double heat_seconds = fmin(LONGEST_HEAT_SECONDS, seconds / (HEATS * variants + WARM_UP_SCANS));
    for (unsigned variant = 0; variant < variants; variant++)
        if (!prove(trial, variant))
            return false;
    for (int i = 0; i < WARM_UP_SCANS; i++) {
        uint64_t count = pace_indexes_in(&tuned->pace, heat_seconds);
        tuned->pace = (struct pace){0};
        if (!run(trial, 0, count, &tuned->pace))
            return false;
    }

    /* Heats take turns against drift, and the best heat counts, since noise only ever slows. */
    uint64_t count = pace_indexes_in(&tuned->pace, heat_seconds);
    double best = 0;
    for (unsigned heat = 0; heat < HEATS * variants; heat++) {
        unsigned variant = heat % variants;
        struct pace pace = {0};
        if (!run(trial, variant, count, &pace))
            return false;
        double score = pace.hashes / pace.seconds * (variant == 0 ? WINNING_MARGIN : 1);
        if (score > best) {
            best = score;
            *tuned = (struct tuned_kernel){.variant = variant, .pace = pace};
        }
    }
    return true;
}

bool variant_find(const struct device_info *info, const struct job *job, const char *name,
                  unsigned *variant)
{
    const char *offered;
    for (unsigned n = 0; (offered = info->backend->variant_name(info, job, n)); n++)
        if (strcasecmp(offered, name) == 0) {
            *variant = n;
            return true;
        }
    return false;
}

bool tune_kernel(struct device *device, const struct device_info *info,
                 const struct known_answer *answer, const char *wanted, double race_seconds,
                 struct tuned_kernel *tuned, struct fault *fault)
{
    const struct job *job = &answer->work.job;
    unsigned variants = 0;
    while (info->backend->variant_name(info, job, variants))
        variants++;

    *tuned = (struct tuned_kernel){0};
    bool chosen = wanted && variant_find(info, job, wanted, &tuned->variant);
    bool races = !chosen && info->is_gpu && variants > 1 && race_seconds > 0;
    const struct trial trial = {device, answer, fault};
    if (races ? !race(&trial, variants, race_seconds, tuned) : !prove(&trial, tuned->variant))
        return false;
    tuned->variant_name = info->backend->variant_name(info, job, tuned->variant);
    return true;
}
