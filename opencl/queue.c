/* A queue is a command queue that profiles its events. */
#include "opencl/queue.h"

#include <stdio.h>

#include "opencl/program.h"
#include "util/clock.h"

enum { PROGRAMS_MAX = 32 };

struct opencl_queue {
    struct queue queue;
    bool owns_context;
    struct opencl_context cl;
    cl_command_queue commands;
    cl_event step[QUEUE_STEPS_MAX];
    size_t program_count, borrowed_programs;
    struct {
        const struct routine *routine;
        cl_program built;
    } program[PROGRAMS_MAX];
};

static bool succeeded(struct queue *queue, cl_int code)
{
    return opencl_status(code, queue->info, &queue->error) == DEVICE_OK;
}

static bool open_queue(struct queue *queue, const struct queue *parent)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_queue *lender = (const struct opencl_queue *)parent;
    if (lender) {
        self->cl = lender->cl;
        self->program_count = self->borrowed_programs = lender->program_count;
        memcpy(self->program, lender->program, sizeof self->program);
    } else {
        self->owns_context = opencl_open(&self->cl, queue->info, &queue->error) == DEVICE_OK;
        if (!self->owns_context)
            return false;
    }
    cl_int code;
    self->commands = self->cl.api.CreateCommandQueue(self->cl.context, self->cl.id,
                                                     CL_QUEUE_PROFILING_ENABLE, &code);
    return succeeded(queue, code);
}

/* The host's side is a mapped buffer, which is how OpenCL gives out pinned memory. */
static bool allocate(struct queue *queue, struct mirror *mirror, size_t bytes)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_api *api = &self->cl.api;
    cl_int code;
    mirror->device = api->CreateBuffer(self->cl.context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (!code && !mirror->host)
        mirror->pinned =
            api->CreateBuffer(self->cl.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (mirror->pinned)
        mirror->host =
            api->EnqueueMapBuffer(self->commands, mirror->pinned, CL_TRUE,
                                  CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    return succeeded(queue, code);
}

static cl_program find_program(const struct opencl_queue *self, const struct routine *routine)
{
    for (size_t i = 0; i < self->program_count; i++)
        if (self->program[i].routine == routine)
            return self->program[i].built;
    return NULL;
}

static bool load(struct queue *queue, const struct routine *routine)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    if (find_program(self, routine))
        return true;
    assert(self->program_count < PROGRAMS_MAX);
    char options[32];
    snprintf(options, sizeof options, "-DBLOCK_THREADS=%d", ROUTINE_BLOCK_THREADS);
    if (opencl_build(&self->cl, (const char *[]){"opencl/routine.cl", routine->path, NULL}, options,
                     &self->program[self->program_count].built, &queue->error) != DEVICE_OK)
        return false;
    self->program[self->program_count++].routine = routine;
    return true;
}

static bool submit(struct opencl_queue *self, cl_int code)
{
    return succeeded(&self->queue, code ? code : self->cl.api.Flush(self->commands));
}

static bool copy(struct queue *queue, unsigned step, const struct mirror *mirror, size_t bytes,
                 enum stage stage)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_api *api = &self->cl.api;
    cl_event *event = &self->step[step];
    if (stage == STAGE_SEND)
        return submit(self, api->EnqueueWriteBuffer(self->commands, mirror->device, CL_FALSE, 0,
                                                    bytes, mirror->host, 0, NULL, event));
    return submit(self, api->EnqueueReadBuffer(self->commands, mirror->device, CL_FALSE, 0, bytes,
                                               mirror->host, 0, NULL, event));
}

/* A kernel object holds its arguments, so queues that share a program cannot share that. */
static bool launch(struct queue *queue, unsigned step, const struct kernel_call *call,
                   size_t blocks)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_api *api = &self->cl.api;
    cl_int code;
    cl_kernel kernel = api->CreateKernel(find_program(self, call->routine), "routine", &code);
    if (code)
        return succeeded(queue, code);
    code = api->SetKernelArg(kernel, 0, call->arguments_size, call->arguments);
    for (cl_uint i = 0; !code && i < ROUTINE_MIRRORS_MAX && call->mirrors[i]; i++)
        code = api->SetKernelArg(kernel, 1 + i, sizeof(void *), &call->mirrors[i]->device);
    const size_t block_threads = ROUTINE_BLOCK_THREADS, threads = blocks * block_threads;
    if (!code)
        code = api->EnqueueNDRangeKernel(self->commands, kernel, 1, NULL, &threads, &block_threads,
                                         0, NULL, &self->step[step]);
    api->ReleaseKernel(kernel);
    return submit(self, code);
}

static bool finish(struct queue *queue, unsigned step, double *seconds)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_api *api = &self->cl.api;
    cl_event event = self->step[step];
    self->step[step] = NULL;
    api->RetainEvent(event);
    cl_ulong start = 0, end = 0;
    cl_int code = opencl_await(&self->cl, event, clock_now());
    if (!code)
        code = api->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                          NULL);
    if (!code)
        code = api->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    api->ReleaseEvent(event);
    *seconds = 1e-9 * (double)(end - start);
    return succeeded(queue, code);
}

static void release(struct queue *queue, struct mirror *mirror)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_api *api = &self->cl.api;
    if (mirror->pinned && mirror->host)
        api->EnqueueUnmapMemObject(self->commands, mirror->pinned, mirror->host, 0, NULL, NULL);
    api->Finish(self->commands);
    if (mirror->pinned)
        api->ReleaseMemObject(mirror->pinned);
    api->ReleaseMemObject(mirror->device);
}

static void close_queue(struct queue *queue)
{
    struct opencl_queue *self = (struct opencl_queue *)queue;
    const struct opencl_api *api = &self->cl.api;
    if (self->commands) {
        api->Finish(self->commands);
        api->ReleaseCommandQueue(self->commands);
    }
    for (size_t i = 0; i < COUNT_OF(self->step); i++)
        if (self->step[i])
            api->ReleaseEvent(self->step[i]);
    for (size_t i = self->borrowed_programs; i < self->program_count; i++)
        api->ReleaseProgram(self->program[i].built);
    if (self->owns_context)
        opencl_close(&self->cl);
}

const struct queue_backend opencl_queues = {
    .queue_size = sizeof(struct opencl_queue),
    .open = open_queue,
    .allocate = allocate,
    .load = load,
    .copy = copy,
    .launch = launch,
    .finish = finish,
    .release = release,
    .close = close_queue,
};
