/* For the threads that the program cannot do without. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Aborts if the system refuses. */
static inline void thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
    int cause = pthread_create(thread, NULL, body, argument);
    if (cause != 0) {
        fprintf(stderr, "midstate: cannot start a thread (%s); raise ulimit -u\n", strerror(cause));
        abort();
    }
}
