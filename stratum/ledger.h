/* One pool's account of its shares and its job: counts them, and logs them in ccminer's words. */
#pragma once

#include "engine/stats.h"
#include "engine/work.h"
#include "util/log.h"

struct ledger {
    struct stats *stats;
    const struct log *log;
    unsigned pool;
    bool hide_difficulty;
    const char *password; /* to hide, should the pool echo it */

    uint64_t ended[VERDICT_COUNT]; /* in this process */
    unsigned rejects_in_a_row, too_easy_in_a_row;
};

/* Call exactly once for each share that a client has taken. */
void ledger_settle(struct ledger *ledger, const struct outcome *outcome);

void ledger_set_job(struct ledger *ledger, const struct pool_job *job);
