#include "cli/stop.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const struct timespec GRACE = {.tv_nsec = 900L * 1000 * 1000};

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static void *listen_for_signals(void *argument)
{
    struct stop *stop = argument;
    sigset_t signals = stop_signals();
    sigwait(&signals, &(int){0});
    stop->requested = true;
    while (sigtimedwait(&signals, NULL, &GRACE) < 0 && errno == EINTR)
        ;
    _exit(0);
}

void stop_listen(struct stop *stop)
{
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    *stop = (struct stop){.is_listening = true};
    if (pthread_create(&stop->listener, NULL, listen_for_signals, stop) != 0)
        abort();
}

bool stop_release(struct stop *stop)
{
    if (stop->is_listening) {
        pthread_cancel(stop->listener);
        pthread_join(stop->listener, NULL);
    }
    stop->is_listening = false;
    return !stop->requested;
}
