#include "engine/crew.h"

#include <math.h>
#include <string.h>

#include "util/clock.h"
#include "util/memory.h"

/* A start may have to compile the kernels; a scan lasts 0.4 s at most. */
static const double START_DEADLINE = 120, SCAN_DEADLINE = 5;
/* A shorter wait for work is part of mining, and shows in the rate. */
static const double IDLE_AFTER_SECONDS = 0.5;

struct hand {
    struct worker worker;
    unsigned heartbeat;
    double still_seconds; /* since that last changed */
    bool hung;
};

double fault_back_off(unsigned faults)
{
    return ldexp(0.25, (int)faults);
}

static void set_state(struct crew *crew, enum device_state state)
{
    crew->state = state;
    stats_set_device_state(crew->station.shop->stats, crew->station.position, state, crew->faults);
}

void crew_start(struct crew *crew)
{
    if (crew->state == DEVICE_OUT)
        return;
    set_state(crew, DEVICE_STARTING);
    crew->station.orders.leave = false;
    crew->idle_seconds = IDLE_AFTER_SECONDS;
    free(crew->hands);
    crew->hands = NEW(struct hand, crew->station.info.threads);
    for (; crew->hand_count < crew->station.info.threads; crew->hand_count++) {
        int cause = worker_start(&crew->hands[crew->hand_count].worker, &crew->station);
        if (cause) {
            struct fault fault = {.kind = FAULT_FAILED};
            fail(&fault.error, "cannot start a thread: %s", strerror(cause));
            crew_blame(crew, &fault, false, clock_now());
            return;
        }
    }
}

static void join_ended(struct crew *crew)
{
    while (crew->hand_count > 0 && crew->hands[crew->hand_count - 1].worker.phase == WORKER_ENDED)
        pthread_join(crew->hands[--crew->hand_count].worker.thread, NULL);
}

static struct fault inspect(struct hand *hand, double passed)
{
    unsigned heartbeat = hand->worker.heartbeat;
    enum worker_phase phase = hand->worker.phase;
    hand->still_seconds = heartbeat == hand->heartbeat ? hand->still_seconds + passed : 0;
    hand->heartbeat = heartbeat;
    /* A worker that has just left a long wait may not have beaten yet. */
    if (phase == WORKER_REPORTING || phase == WORKER_WAITING)
        hand->still_seconds = 0;

    struct fault fault = {.kind = FAULT_NONE};
    double deadline = phase == WORKER_STARTING ? START_DEADLINE : SCAN_DEADLINE;
    if (phase != WORKER_ENDED && !hand->hung && hand->still_seconds > deadline) {
        hand->hung = true;
        fault.kind = FAULT_HUNG;
        fail(&fault.error, "it is hung, with no answer for %.0f s", deadline);
    } else if (phase >= WORKER_CLOSING) {
        fault = hand->worker.fault;
    }
    return fault;
}

static enum device_state working_state(struct crew *crew, double passed)
{
    bool starting = false, busy = false;
    for (size_t i = 0; i < crew->hand_count; i++) {
        enum worker_phase phase = crew->hands[i].worker.phase;
        starting |= phase == WORKER_STARTING;
        busy |= phase == WORKER_SCANNING || phase == WORKER_REPORTING;
    }
    crew->idle_seconds = busy ? 0 : crew->idle_seconds + passed;
    if (crew->station.orders.pause)
        return DEVICE_PAUSED;
    if (crew->idle_seconds < IDLE_AFTER_SECONDS)
        return DEVICE_MINING;
    return starting ? DEVICE_STARTING : DEVICE_IDLE;
}

struct fault crew_watch(struct crew *crew, double passed, double now)
{
    bool stopped =
        crew->state == DEVICE_HUNG || crew->state == DEVICE_RECOVERING || crew->state == DEVICE_OUT;
    for (size_t i = 0; i < crew->hand_count; i++) {
        struct fault fault = inspect(&crew->hands[i], passed);
        /* One that hangs on its way out would otherwise keep the device waiting for ever. */
        bool is_news = stopped ? fault.kind == FAULT_HUNG && crew->state == DEVICE_RECOVERING
                               : fault.kind != FAULT_NONE;
        if (is_news)
            return fault;
    }

    if (crew->station.orders.leave)
        join_ended(crew);
    else if (!stopped)
        set_state(crew, working_state(crew, passed));
    if (crew->state == DEVICE_RECOVERING && crew->hand_count == 0 && now >= crew->retry_at)
        crew_start(crew);
    return (struct fault){.kind = FAULT_NONE};
}

void crew_blame(struct crew *crew, const struct fault *fault, bool excused, double now)
{
    crew_dismiss(crew);
    crew->faults += !excused;
    bool is_out = fault->kind == FAULT_WRONG || crew->faults >= FAULTS_MAX;
    if (fault->kind == FAULT_FAILED)
        crew->retry_at = now + fault_back_off(crew->faults);
    set_state(crew, is_out                      ? DEVICE_OUT
                    : fault->kind == FAULT_HUNG ? DEVICE_HUNG
                                                : DEVICE_RECOVERING);

    const struct log *log = crew->station.shop->log;
    struct short_text label = device_label(&crew->station.info);
    log_error(log, "%s (%s) failed: %s", label.text, crew->station.info.name, fault->error.text);
    if (fault->kind == FAULT_WRONG)
        log_error(log,
                  "%s is left out, since its results are wrong; check its clocks, voltage "
                  "and cooling",
                  label.text);
    else if (is_out)
        log_error(log, "%s is left out after %d faults", label.text, FAULTS_MAX);
}

void crew_dismiss(struct crew *crew)
{
    crew->retry_at = INFINITY;
    crew->station.orders.leave = true;
    board_rouse(crew->station.shop->board);
}

bool crew_is_done(const struct crew *crew)
{
    for (size_t i = 0; i < crew->hand_count; i++)
        if (crew->hands[i].worker.phase != WORKER_ENDED && !crew->hands[i].hung)
            return false;
    return true;
}

bool crew_free(struct crew *crew)
{
    join_ended(crew);
    for (size_t i = 0; i < crew->hand_count; i++)
        pthread_detach(crew->hands[i].worker.thread);
    if (crew->hand_count > 0)
        return false;
    free(crew->hands);
    crew->hands = NULL;
    return true;
}
