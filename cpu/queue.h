#pragma once

#include "engine/queue.h"

extern const struct queue_backend cpu_queues;
