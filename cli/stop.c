#include "cli/stop.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/thread.h"

/* Sent to the listener alone, to end it. */
#define RELEASE SIGRTMIN

static const struct timespec GRACE = {.tv_nsec = 900L * 1000 * 1000};

static sigset_t listeners_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, RELEASE);
    return signals;
}

/* Waits for ever if `limit` is NULL. False if it is released. */
static bool await_signal(const struct timespec *limit)
{
    sigset_t signals = listeners_signals();
    int number;
    do
        number = sigtimedwait(&signals, NULL, limit);
    while (number < 0 && errno == EINTR);
    return number != RELEASE;
}

static void *listen_for_signals(void *argument)
{
    struct stop *stop = argument;
    stop->requested = await_signal(NULL);
    if (stop->requested && await_signal(&GRACE))
        _exit(0);
    return NULL;
}

void stop_listen(struct stop *stop)
{
    sigset_t signals = listeners_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    *stop = (struct stop){.is_listening = true};
    thread_start(&stop->listener, listen_for_signals, stop);
}

bool stop_release(struct stop *stop)
{
    if (stop->is_listening) {
        pthread_kill(stop->listener, RELEASE);
        pthread_join(stop->listener, NULL);
    }
    stop->is_listening = false;
    return !stop->requested;
}
