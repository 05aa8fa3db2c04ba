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
    unsigned rejects_in_a_row, too_easy_in_a_row;
};

struct outcome {
    enum verdict verdict;
    const char *reason; /* the server's words or ours; may be NULL */
    double sent_at;     /* 0 if the share was never sent */
    double difficulty;  /* that the share reached, on the pool's scale */
    double hashes;      /* that it proves if accepted: hashes_per_share of its target */
    bool is_block;      /* it met the network's target too */
};

/* Call exactly once for each share that a client has taken. */
void ledger_settle(struct ledger *ledger, const struct outcome *outcome);

void ledger_set_job(struct ledger *ledger, const struct pool_job *job);
