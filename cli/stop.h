/* SIGINT and SIGTERM. The first asks the command to finish and gives it most of a second; then, or
 * at a second signal, the process ends whatever it is doing. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct stop {
    atomic_bool requested;
    bool is_listening;
    pthread_t listener;
};

/* Call it before any other thread starts, so that they all leave the signals to it. */
void stop_listen(struct stop *stop);

/* After this a signal stays pending, even across exec. False if one has come already. */
bool stop_release(struct stop *stop);
