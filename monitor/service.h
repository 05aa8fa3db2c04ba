/* Tells systemd that the miner is ready, how it is doing, and that it is still alive. */
#pragma once

#include "monitor/watched.h"

struct service;

/* NULL if no service manager is listening. */
struct service *service_start(struct watched miner);
/* Accepts NULL. It does not announce the stop: the miner may be about to execute itself anew. */
void service_stop(struct service *service);
