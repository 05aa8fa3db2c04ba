#include "monitor/ticker.h"

#include <math.h>
#include <pthread.h>

#include "util/clock.h"
#include "util/memory.h"

static const double PERIOD_SECONDS = 0.5, PATIENCE_SECONDS = 0.2;

struct ticker {
    struct chore chore;
    pthread_t thread;
    pthread_mutex_t lock; /* guards `stopping`, and is held during `act` */
    pthread_cond_t stopped;
    bool stopping;
};

static struct timespec from_now(clockid_t clock, double seconds)
{
    double whole, fraction = modf(clock_seconds(clock) + seconds, &whole);
    return (struct timespec){(time_t)whole, (long)(fraction * 1e9)};
}

static void *run(void *argument)
{
    struct ticker *ticker = argument;
    for (bool stopping = false; !stopping;) {
        struct timespec next = from_now(CLOCK_MONOTONIC, PERIOD_SECONDS);
        if (ticker->chore.gather)
            ticker->chore.gather(ticker->chore.context);
        pthread_mutex_lock(&ticker->lock);
        if (!ticker->stopping) {
            ticker->chore.act(ticker->chore.context);
            pthread_cond_clockwait(&ticker->stopped, &ticker->lock, CLOCK_MONOTONIC, &next);
        }
        stopping = ticker->stopping;
        pthread_mutex_unlock(&ticker->lock);
    }
    return NULL;
}

struct ticker *ticker_start(struct chore chore)
{
    struct ticker *ticker = NEW(struct ticker, 1);
    ticker->chore = chore;
    pthread_mutex_init(&ticker->lock, NULL);
    pthread_cond_init(&ticker->stopped, NULL);
    return must(pthread_create(&ticker->thread, NULL, run, ticker) == 0 ? ticker : NULL);
}

bool ticker_stop(struct ticker *ticker)
{
    pthread_mutex_lock(&ticker->lock);
    ticker->stopping = true;
    pthread_cond_signal(&ticker->stopped);
    pthread_mutex_unlock(&ticker->lock);

    struct timespec deadline = from_now(CLOCK_REALTIME, PATIENCE_SECONDS);
    if (!ticker->chore.gather) {
        pthread_join(ticker->thread, NULL);
    } else if (pthread_timedjoin_np(ticker->thread, NULL, &deadline) != 0) {
        pthread_detach(ticker->thread);
        return false;
    }
    pthread_cond_destroy(&ticker->stopped);
    pthread_mutex_destroy(&ticker->lock);
    free(ticker);
    return true;
}
