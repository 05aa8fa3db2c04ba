/* Carries the monitor's requests from its threads to the main loop, which owns what they change. */
#pragma once

#include <pthread.h>

#include "engine/engine.h"
#include "monitor/monitor.h"
#include "stratum/failover.h"

struct remote {
    struct controls controls;
    struct stats *stats;

    pthread_mutex_t lock;
    struct requests {
        bool quit, paused[DEVICES_MAX];
        bool has_pool, has_url;
        size_t pool;
        struct endpoint endpoint;
        struct url_login login;
    } requests;
};

void remote_init(struct remote *remote, struct stats *stats);
void remote_free(struct remote *remote);

/* Carries out what has been asked. `failover` is NULL where there are no pools. False to quit. */
bool remote_apply(struct remote *remote, struct engine *engine, size_t device_count,
                  struct failover *failover);
