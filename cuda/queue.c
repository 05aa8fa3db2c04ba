/* A queue is a stream, with an event on either side of each step. */
#include "cuda/queue.h"

#include "cuda/errors.h"

struct cuda_queue {
    struct queue queue;
    cudaStream_t stream;
    struct {
        cudaEvent_t start, end;
    } step[QUEUE_STEPS_MAX];
};

static bool succeeded(struct queue *queue, cudaError_t code)
{
    return cuda_status(code, queue->info, &queue->error) == DEVICE_OK;
}

/* The current device is a property of the thread, and a queue may change hands. */
static cudaError_t enter(const struct queue *queue)
{
    return cudaSetDevice((int)queue->info->ordinal);
}

static bool open_queue(struct queue *queue, const struct queue *parent)
{
    (void)parent; /* the runtime shares its context anyway */
    struct cuda_queue *cuda = (struct cuda_queue *)queue;
    cudaError_t code = enter(queue);
    if (!code)
        code = cudaStreamCreateWithFlags(&cuda->stream, cudaStreamNonBlocking);
    for (size_t i = 0; !code && i < COUNT_OF(cuda->step); i++) {
        code = cudaEventCreate(&cuda->step[i].start);
        if (!code)
            code = cudaEventCreateWithFlags(&cuda->step[i].end, cudaEventBlockingSync);
    }
    return succeeded(queue, code);
}

static bool allocate(struct queue *queue, struct mirror *mirror, size_t bytes)
{
    cudaError_t code = enter(queue);
    if (!code)
        code = cudaMalloc(&mirror->device, bytes);
    if (!code && !mirror->host) {
        code = cudaMallocHost(&mirror->pinned, bytes);
        mirror->host = mirror->pinned;
    }
    return succeeded(queue, code);
}

/* The runtime uploads a kernel when it is first mentioned. */
static bool load(struct queue *queue, const struct routine *routine)
{
    struct cudaFuncAttributes unused;
    cudaError_t code = enter(queue);
    if (!code)
        code = cudaFuncGetAttributes(&unused, (const void *)routine->cuda_function);
    return succeeded(queue, code);
}

static cudaError_t start_step(struct cuda_queue *cuda, unsigned step)
{
    cudaError_t code = enter(&cuda->queue);
    return code ? code : cudaEventRecord(cuda->step[step].start, cuda->stream);
}

static bool end_step(struct cuda_queue *cuda, unsigned step, cudaError_t code)
{
    return succeeded(&cuda->queue,
                     code ? code : cudaEventRecord(cuda->step[step].end, cuda->stream));
}

static bool copy(struct queue *queue, unsigned step, const struct mirror *mirror, size_t bytes,
                 enum stage stage)
{
    struct cuda_queue *cuda = (struct cuda_queue *)queue;
    void *to = stage == STAGE_SEND ? mirror->device : mirror->host;
    const void *from = stage == STAGE_SEND ? mirror->host : mirror->device;
    cudaError_t code = start_step(cuda, step);
    if (!code)
        code = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda->stream);
    return end_step(cuda, step, code);
}

static bool launch(struct queue *queue, unsigned step, const struct kernel_call *call,
                   size_t blocks)
{
    struct cuda_queue *cuda = (struct cuda_queue *)queue;
    void *arguments[1 + ROUTINE_MIRRORS_MAX] = {(void *)call->arguments};
    for (size_t i = 0; i < ROUTINE_MIRRORS_MAX && call->mirrors[i]; i++)
        arguments[1 + i] = (void *)&call->mirrors[i]->device;
    cudaError_t code = start_step(cuda, step);
    if (!code)
        code = cudaLaunchKernel((const void *)call->routine->cuda_function, (dim3){blocks, 1, 1},
                                (dim3){ROUTINE_BLOCK_THREADS, 1, 1}, arguments, 0, cuda->stream);
    return end_step(cuda, step, code);
}

static bool finish(struct queue *queue, unsigned step, double *seconds)
{
    struct cuda_queue *cuda = (struct cuda_queue *)queue;
    float milliseconds = 0;
    cudaError_t code = cudaEventSynchronize(cuda->step[step].end);
    if (!code)
        code = cudaEventElapsedTime(&milliseconds, cuda->step[step].start, cuda->step[step].end);
    *seconds = milliseconds / 1000;
    return succeeded(queue, code);
}

static void release(struct queue *queue, struct mirror *mirror)
{
    enter(queue);
    cudaStreamSynchronize(((struct cuda_queue *)queue)->stream);
    cudaFree(mirror->device);
    cudaFreeHost(mirror->pinned);
}

static void close_queue(struct queue *queue)
{
    struct cuda_queue *cuda = (struct cuda_queue *)queue;
    for (size_t i = 0; i < COUNT_OF(cuda->step); i++) {
        if (cuda->step[i].start)
            cudaEventDestroy(cuda->step[i].start);
        if (cuda->step[i].end)
            cudaEventDestroy(cuda->step[i].end);
    }
    if (cuda->stream)
        cudaStreamDestroy(cuda->stream);
}

const struct queue_backend cuda_queues = {
    .queue_size = sizeof(struct cuda_queue),
    .open = open_queue,
    .allocate = allocate,
    .load = load,
    .copy = copy,
    .launch = launch,
    .finish = finish,
    .release = release,
    .close = close_queue,
};
