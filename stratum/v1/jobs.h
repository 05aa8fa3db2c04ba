/* A pool's jobs and difficulty: turns the newest job into work that never repeats, and remembers
 * enough of the earlier ones to judge their shares. */
#pragma once

#include "engine/snapshot.h"
#include "engine/work.h"
#include "stratum/v1/dialect.h"

enum { JOBS_KEPT = 64, JOB_ID_MAX = 255 };

struct stratum_job {
    uint64_t number;
    char id[JOB_ID_MAX + 1];
    bool is_live;       /* the pool should still take its shares */
    struct u256 target; /* at the difficulty that it came with */
    size_t extranonce_size;
    struct u256 fingerprint; /* the same for jobs that would give the same headers */
    uint64_t first_extranonce, extranonces_used;
};

/* Zero it, then set `config`. It outlives connections, since a pool may repeat a job on the next.
 */
struct jobs {
    const struct pool_config *config;
    struct stratum_job ring[JOBS_KEPT];
    uint64_t count, first_of_connection;
    struct mold mold; /* of the newest */

    struct u256 target; /* at the latest difficulty */
    bool has_target;    /* the pool has named one on this connection */
};

/* From the params of mining.notify. On failure nothing changes. */
MUST_CHECK bool jobs_add(struct jobs *jobs, const json_t *params,
                         const struct extranonce *extranonce, struct error *error);
/* True if the work handed out so far is at the wrong target now. */
bool jobs_set_target(struct jobs *jobs, const struct u256 *target);
/* The connection has ended, and every job with it. */
void jobs_end_all(struct jobs *jobs);

/* NULL if it is forgotten, or came on an earlier connection. */
const struct stratum_job *jobs_find(const struct jobs *jobs, uint64_t number);
const struct stratum_job *jobs_newest(const struct jobs *jobs);

/* Some pools judge a share by its job's difficulty and some by the latest: the harder suits both.
 */
const struct u256 *jobs_target_for(const struct jobs *jobs, const struct stratum_job *job);

/* False if there is no job, or its extranonce2 is used up. ticket.serial is the extranonce2. */
bool jobs_next_work(struct jobs *jobs, struct work *work);

/* To and from the pool's scale. */
struct u256 jobs_target_at(const struct jobs *jobs, double difficulty);
double jobs_difficulty_of(const struct jobs *jobs, const struct u256 *number);

/* Of the newest job, which must exist. */
struct pool_job jobs_summary(const struct jobs *jobs);
