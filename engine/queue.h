/* Copies and kernels that a device runs in order, on matrices that it mirrors from the host.
 *
 * A queue remembers its first failure and does nothing after it, so only queue_wait needs checking.
 * One thread at a time may use a queue. The work of different queues overlaps. */
#pragma once

#include "algos/layout.h"
#include "engine/device.h"

enum { ROUTINE_BLOCK_THREADS = 256, ROUTINE_MIRRORS_MAX = 3, QUEUE_STEPS_MAX = 8 };

/* The kernel that a file defines with ROUTINE(arguments, matrices...), in the vocabulary of
 * cuda/routine.cuh and opencl/routine.cl. mk/parts/routines.mk lists the folders of such files. */
struct routine {
    const char *name, *path;
    void (*cuda_function)(void);
};

#ifdef WITH_CUDA
#define CUDA_ROUTINE(name) routine_##name
#else
#define CUDA_ROUTINE(name) NULL
#endif
#define DECLARE_ROUTINE(name) extern void routine_##name(void);
/* clang-format off */
#define ROUTINE_IN(folder, name) {#name, folder "/" #name ".h", CUDA_ROUTINE(name)}
/* clang-format on */

/* One matrix in two places. Its owner may change to any layout that is no larger than the first. */
struct mirror {
    struct layout layout;
    uint32_t *host;
    void *device;
    void *pinned; /* the back end's hold on `host`; NULL where that is borrowed */
};

struct kernel_call {
    const struct routine *routine;
    size_t threads; /* at least so many, in whole blocks */
    const void *arguments;
    size_t arguments_size;
    const struct mirror *mirrors[ROUTINE_MIRRORS_MAX]; /* NULL after the last */
};

#define WITH_ARGUMENTS(value) .arguments = &(value), .arguments_size = sizeof(value)

enum stage { STAGE_SEND, STAGE_KERNEL, STAGE_FETCH, STAGE_COUNT };

/* By the device's own clock. */
struct usage {
    double seconds[STAGE_COUNT], bytes[STAGE_COUNT];
};

/* Each back end extends it, with this as the first member. */
struct queue {
    const struct queue_backend *backend;
    const struct device_info *info;
    struct usage usage; /* of all that has been waited for; the owner may zero it */
    bool has_failed;
    struct error error;
    unsigned pending;
    enum stage stage[QUEUE_STEPS_MAX];
};

/* Failures fill queue->error. `step` is below QUEUE_STEPS_MAX, and free once it has finished. */
struct queue_backend {
    size_t queue_size;
    bool is_host; /* it copies nothing, and runs only the routines of algos/digests/ */
    bool (*open)(struct queue *queue, const struct queue *parent);
    /* Allocates mirror->device, and mirror->host if that is NULL. */
    bool (*allocate)(struct queue *queue, struct mirror *mirror, size_t bytes);
    bool (*load)(struct queue *queue, const struct routine *routine);
    bool (*copy)(struct queue *queue, unsigned step, const struct mirror *mirror, size_t bytes,
                 enum stage stage);
    bool (*launch)(struct queue *queue, unsigned step, const struct kernel_call *call,
                   size_t blocks);
    /* Waits, without spinning, and gives the time that the step took. */
    bool (*finish)(struct queue *queue, unsigned step, double *seconds);
    /* These two also follow a failure, and wait for whatever still runs. */
    void (*release)(struct queue *queue, struct mirror *mirror);
    void (*close)(struct queue *queue);
};

/* Never NULL. `parent` is NULL or a sound queue on the same device, which lends this one the
 * routines that it has loaded; it must load no more, and be closed later. */
struct queue *queue_open(const struct device_info *info, const struct queue *parent);
void queue_close(struct queue *queue);

/* Compiles or uploads it now, and not at its first launch. */
void queue_load(struct queue *queue, const struct routine *routine);

/* These return at once: leave the host's side of a copy alone until queue_wait. */
void queue_send(struct queue *queue, const struct mirror *mirror);
void queue_launch(struct queue *queue, const struct kernel_call *call);
void queue_fetch(struct queue *queue, const struct mirror *mirror);

/* Waits for all of them. False if anything has failed since the queue was opened. */
MUST_CHECK bool queue_wait(struct queue *queue, struct error *error);

/* Call queue_wait before touching `host`, and mirror_free in any case. Given a `lender` that is at
 * least as large, the two share their host's side, so that a card can hold more than the host. */
struct mirror mirror_new(struct queue *queue, struct layout layout, const struct mirror *lender);
void mirror_free(struct queue *queue, struct mirror *mirror);

void usage_add(struct usage *total, const struct usage *part);
