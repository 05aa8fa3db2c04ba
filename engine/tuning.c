#include "engine/tuning.h"

#include <math.h>
#include <string.h>

enum { HEATS = 2, WARM_UP_HEATS = 2, SCANS_IN_A_HEAT = 3 };

/* A challenger must beat variant 0 by more than the noise of so short a race. */
static const double WINNING_MARGIN = 1.01;
static const double LONGEST_HEAT_SECONDS = 0.025;

static bool race(const struct trial *trial, unsigned variants, double seconds,
                 struct tuned_kernel *tuned)
{
    for (unsigned variant = 0; variant < variants; variant++)
        if (!trial_prove(trial, variant))
            return false;
    double each = fmin(LONGEST_HEAT_SECONDS, seconds / (HEATS * variants + WARM_UP_HEATS));
    double rate, best = 0;
    struct heat heat = {0, each / SCANS_IN_A_HEAT, each * WARM_UP_HEATS};
    if (!trial_run(trial, heat, &tuned->pace, &rate))
        return false;

    /* Heats take turns against drift, and the best heat counts, since noise only ever slows. */
    heat.seconds = each;
    for (unsigned n = 0; n < HEATS * variants; n++) {
        heat.variant = n % variants;
        struct pace pace = tuned->pace;
        if (!trial_run(trial, heat, &pace, &rate))
            return false;
        double score = rate * (heat.variant == 0 ? WINNING_MARGIN : 1);
        if (score > best) {
            best = score;
            *tuned = (struct tuned_kernel){.variant = heat.variant, .pace = pace};
        }
    }
    return true;
}

unsigned variant_count(const struct device_info *info, const struct job *job)
{
    unsigned count = 0;
    while (info->backend->variant_name(info, job, count))
        count++;
    return count;
}

bool variant_find(const struct device_info *info, const struct job *job, const char *name,
                  unsigned *variant)
{
    const char *offered;
    for (unsigned n = 0; name && (offered = info->backend->variant_name(info, job, n)); n++)
        if (strcasecmp(offered, name) == 0) {
            *variant = n;
            return true;
        }
    return false;
}

bool tune_kernel(struct device *device, const struct device_info *info,
                 const struct known_answer *answer, const struct launch_settings *settings,
                 double race_seconds, struct tuned_kernel *tuned, struct fault *fault)
{
    const struct job *job = &answer->work.job;
    unsigned variants = variant_count(info, job);
    *tuned = (struct tuned_kernel){0};
    bool chosen = variant_find(info, job, settings->variant, &tuned->variant) ||
                  variant_find(info, job, settings->tuned[job->kernel].variant, &tuned->variant);
    bool races = !chosen && info->is_gpu && variants > 1 && race_seconds > 0;
    const struct trial trial = {device, answer, fault};
    if (races ? !race(&trial, variants, race_seconds, tuned) : !trial_prove(&trial, tuned->variant))
        return false;
    tuned->variant_name = info->backend->variant_name(info, job, tuned->variant);
    return true;
}
