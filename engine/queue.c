#include "engine/queue.h"

#include "util/memory.h"

static size_t bytes_of(const struct mirror *mirror)
{
    return layout_words(mirror->layout) * sizeof *mirror->host;
}

struct queue *queue_open(const struct device_info *info, const struct queue *parent)
{
    const struct queue_backend *backend = info->backend->queues;
    struct queue *queue = must(calloc(1, backend->queue_size));
    queue->backend = backend;
    queue->info = info;
    queue->has_failed = !backend->open(queue, parent);
    return queue;
}

void queue_close(struct queue *queue)
{
    queue->backend->close(queue);
    free(queue);
}

static void finish_steps(struct queue *queue)
{
    for (unsigned step = 0; step < queue->pending && !queue->has_failed; step++) {
        double seconds = 0;
        queue->has_failed = !queue->backend->finish(queue, step, &seconds);
        queue->usage.seconds[queue->stage[step]] += seconds;
    }
    queue->pending = 0;
}

/* The number of a free step. */
static unsigned add_step(struct queue *queue, enum stage stage)
{
    if (queue->pending == QUEUE_STEPS_MAX)
        finish_steps(queue);
    queue->stage[queue->pending] = stage;
    return queue->pending++;
}

static void copy(struct queue *queue, const struct mirror *mirror, enum stage stage)
{
    unsigned step = add_step(queue, stage);
    if (!queue->has_failed)
        queue->has_failed = !queue->backend->copy(queue, step, mirror, bytes_of(mirror), stage);
    queue->usage.bytes[stage] += bytes_of(mirror);
}

void queue_send(struct queue *queue, const struct mirror *mirror)
{
    copy(queue, mirror, STAGE_SEND);
}

void queue_fetch(struct queue *queue, const struct mirror *mirror)
{
    copy(queue, mirror, STAGE_FETCH);
}

void queue_load(struct queue *queue, const struct routine *routine)
{
    if (!queue->has_failed)
        queue->has_failed = !queue->backend->load(queue, routine);
}

void queue_launch(struct queue *queue, const struct kernel_call *call)
{
    size_t blocks = (call->threads + ROUTINE_BLOCK_THREADS - 1) / ROUTINE_BLOCK_THREADS;
    queue_load(queue, call->routine);
    unsigned step = add_step(queue, STAGE_KERNEL);
    if (!queue->has_failed)
        queue->has_failed = !queue->backend->launch(queue, step, call, blocks);
}

bool queue_wait(struct queue *queue, struct error *error)
{
    finish_steps(queue);
    if (queue->has_failed)
        *error = queue->error;
    return !queue->has_failed;
}

struct mirror mirror_new(struct queue *queue, struct layout layout, const struct mirror *lender)
{
    struct mirror mirror = {.layout = layout, .host = lender ? lender->host : NULL};
    if (!queue->has_failed)
        queue->has_failed = !queue->backend->allocate(queue, &mirror, bytes_of(&mirror));
    return mirror;
}

void mirror_free(struct queue *queue, struct mirror *mirror)
{
    if (mirror->device || mirror->pinned)
        queue->backend->release(queue, mirror);
    *mirror = (struct mirror){0};
}

void usage_add(struct usage *total, const struct usage *part)
{
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        total->seconds[stage] += part->seconds[stage];
        total->bytes[stage] += part->bytes[stage];
    }
}
