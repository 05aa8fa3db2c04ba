/* The calling thread is the device, and the two sides of a mirror are the same memory. */
#include "cpu/queue.h"

#include "cpu/sets.h"
#include "util/clock.h"
#include "util/memory.h"

enum { VECTOR_BYTES_MAX = 64 };

struct cpu_queue {
    struct queue queue;
    struct instruction_sets present;
    double seconds[QUEUE_STEPS_MAX];
};

/* The fastest, or NULL for a routine that only a GPU runs. */
static cpu_digests *function_of(const struct queue *queue, const struct routine *routine)
{
#define NAME(kernel) #kernel,
    static const char *const names[] = {EACH_DIGEST(NAME)};
    const struct instruction_sets *present = &((const struct cpu_queue *)queue)->present;
    for (size_t i = 0; i < present->count; i++)
        for (size_t kernel = 0; kernel < DIGEST_COUNT; kernel++)
            if (present->set[i]->digests[kernel] && strcmp(routine->name, names[kernel]) == 0)
                return present->set[i]->digests[kernel];
    return NULL;
}

static bool open_queue(struct queue *queue, const struct queue *parent)
{
    (void)parent;
    ((struct cpu_queue *)queue)->present = instruction_sets_present();
    return true;
}

static bool allocate(struct queue *queue, struct mirror *mirror, size_t bytes)
{
    (void)queue;
    mirror->device = mirror->pinned = mirror->host = must(aligned_alloc(VECTOR_BYTES_MAX, bytes));
    return true;
}

static bool load(struct queue *queue, const struct routine *routine)
{
    return function_of(queue, routine) ||
           fail(&queue->error, "the CPU cannot run %s", routine->name);
}

static bool copy(struct queue *queue, unsigned step, const struct mirror *mirror, size_t bytes,
                 enum stage stage)
{
    (void)mirror, (void)bytes, (void)stage;
    ((struct cpu_queue *)queue)->seconds[step] = 0;
    return true;
}

static bool launch(struct queue *queue, unsigned step, const struct kernel_call *call,
                   size_t blocks)
{
    (void)blocks;
    double start = clock_now();
    function_of(queue, call->routine)(call->arguments, call->mirrors[0]->host,
                                      call->mirrors[1]->host);
    ((struct cpu_queue *)queue)->seconds[step] = clock_now() - start;
    return true;
}

static bool finish(struct queue *queue, unsigned step, double *seconds)
{
    *seconds = ((struct cpu_queue *)queue)->seconds[step];
    return true;
}

static void release(struct queue *queue, struct mirror *mirror)
{
    (void)queue;
    free(mirror->pinned);
}

static void close_queue(struct queue *queue)
{
    (void)queue;
}

const struct queue_backend cpu_queues = {
    .queue_size = sizeof(struct cpu_queue),
    .is_host = true,
    .open = open_queue,
    .allocate = allocate,
    .load = load,
    .copy = copy,
    .launch = launch,
    .finish = finish,
    .release = release,
    .close = close_queue,
};
