#include "util/spool.h"

#include <pthread.h>
#include <string.h>

#include "util/clock.h"
#include "util/memory.h"
#include "util/thread.h"

enum { BYTES_MAX = 1 << 20 };
/* A reader that has taken no line for this long has stopped. */
static const double PATIENCE_SECONDS = 2;

struct line {
    struct line *next;
    uint64_t dropped_before;
    int tag;
    char text[];
};

struct spool {
    spool_writer *write;
    const void *context;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t has_line, has_moved;
    struct line *first, *last; /* the first stays in the list until it is written */
    size_t bytes;
    double first_since;
    uint64_t dropped;
    bool is_stopping;
};

static size_t size_of(const char *text)
{
    return sizeof(struct line) + strlen(text) + 1;
}

static void *write_lines(void *argument)
{
    struct spool *spool = argument;
    pthread_mutex_lock(&spool->lock);
    while (spool->first || !spool->is_stopping) {
        struct line *line = spool->first;
        if (!line) {
            pthread_cond_wait(&spool->has_line, &spool->lock);
            continue;
        }
        pthread_mutex_unlock(&spool->lock);
        spool->write(spool->context, line->tag, line->text, line->dropped_before);
        pthread_mutex_lock(&spool->lock);
        spool->first = line->next;
        spool->first_since = clock_now();
        spool->bytes -= size_of(line->text);
        free(line);
        pthread_cond_broadcast(&spool->has_moved);
    }
    pthread_mutex_unlock(&spool->lock);
    return NULL;
}

struct spool *spool_start(spool_writer *write, const void *context)
{
    struct spool *spool = NEW(struct spool, 1);
    *spool = (struct spool){.write = write,
                            .context = context,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .has_line = PTHREAD_COND_INITIALIZER,
                            .has_moved = PTHREAD_COND_INITIALIZER};
    thread_start(&spool->thread, write_lines, spool);
    return spool;
}

/* Caller holds spool->lock. False if the reader stops with more than `bytes` left. */
static bool await_shrinking_to(struct spool *spool, size_t bytes)
{
    while (spool->bytes > bytes && clock_now() < spool->first_since + PATIENCE_SECONDS) {
        struct timespec deadline = clock_timespec(spool->first_since + PATIENCE_SECONDS);
        pthread_cond_clockwait(&spool->has_moved, &spool->lock, CLOCK_MONOTONIC, &deadline);
    }
    return spool->bytes <= bytes;
}

/* Caller holds spool->lock. */
static void append(struct spool *spool, int tag, const char *text)
{
    struct line *line = must(malloc(size_of(text)));
    *line = (struct line){.dropped_before = spool->dropped, .tag = tag};
    memcpy(line->text, text, strlen(text) + 1);
    if (spool->first) {
        spool->last->next = line;
    } else {
        spool->first = line;
        spool->first_since = clock_now();
    }
    spool->last = line;
    spool->bytes += size_of(text);
    spool->dropped = 0;
    pthread_cond_signal(&spool->has_line);
}

void spool_add(struct spool *spool, int tag, const char *line)
{
    pthread_mutex_lock(&spool->lock);
    if (await_shrinking_to(spool, BYTES_MAX))
        append(spool, tag, line);
    else
        spool->dropped++;
    pthread_mutex_unlock(&spool->lock);
}

void spool_flush(struct spool *spool)
{
    if (!spool)
        return;
    pthread_mutex_lock(&spool->lock);
    await_shrinking_to(spool, 0);
    pthread_mutex_unlock(&spool->lock);
}

bool spool_stop(struct spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    bool is_empty = spool->is_stopping = await_shrinking_to(spool, 0);
    pthread_cond_signal(&spool->has_line);
    pthread_mutex_unlock(&spool->lock);
    if (!is_empty)
        return false;
    pthread_join(spool->thread, NULL);
    free(spool);
    return true;
}
