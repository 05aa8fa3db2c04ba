#include <math.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/devices.h"
#include "cli/report.h"
#include "cli/rig.h"
#include "search/benchmark.h"
#include "util/version.h"

static const double REPORT_SECONDS = 3, SECONDS_FOR_EACH_ALGO = 5;

/* From when the last device finished its first scan, so that each is timed for the whole limit. */
static bool all_have_scanned(const struct snapshot *now)
{
    for (size_t i = 0; i < now->device_count; i++)
        if (now->devices[i].hashes == 0)
            return false;
    return true;
}

static void measure(struct rig *rig, double seconds)
{
    const struct options *options = rig->options;
    double period = options->rate_log_seconds > 0 ? options->rate_log_seconds : REPORT_SECONDS;
    double end_at = INFINITY, report_at = INFINITY;
    for (bool is_over = false; !is_over && rig_turn(rig);) {
        struct snapshot *now = rig_look(rig);
        if (!now)
            continue;
        if (report_at == INFINITY && all_have_scanned(now)) {
            end_at = now->now + seconds;
            report_at = now->now + period;
        }
        is_over = now->now >= end_at;
        if (is_over || now->now >= report_at) {
            report_at = now->now + period;
            report_rates(&options->log, now);
        }
        snapshot_free(now);
    }
}

/* ccminer's two result lines: wrappers take whichever they see first. */
static void report_result(const struct options *options, const struct snapshot *end)
{
    double rate = report_mean_rate(end);
    log_result(&options->log, "Benchmark: %s", rate_text(rate).text);
    if (options->json)
        report_print_json(report_json(end));
    else
        fprintf(stderr, "%.0f\n", rate);
}

static enum exit_status benchmark(const struct options *options, const struct device_list *devices,
                                  struct stop *stop, const struct algo *algo, double seconds)
{
    log_result(&options->log, "Benchmarking %s", algo->name);
    struct benchmark source = benchmark_source(algo, &algo->nonce);
    struct rig rig = {.options = options,
                      .devices = devices,
                      .stop = stop,
                      .stats = stats_new(devices, NULL, 0, algo, options->rate_seconds),
                      .source = &source.source,
                      .is_monitored = true};
    known_answers_add_header(&rig.answers, algo, source.counter);

    enum exit_status status = rig_start(&rig);
    if (status == EXIT_OK) {
        measure(&rig, seconds);
        struct snapshot *end = stats_snapshot(rig.stats);
        if (rig.state != ENGINE_RUNNING)
            status = EXIT_DEVICE_FAULT;
        else if (report_mean_rate(end) > 0)
            report_result(options, end);
        snapshot_free(end);
        if (!rig_stop(&rig))
            _exit(status);
    }
    stats_free(rig.stats);
    return status;
}

enum exit_status command_benchmark(const struct options *options, struct stop *stop)
{
    log_info(&options->log, "midstate " MIDSTATE_VERSION);
    struct device_list devices;
    enum exit_status status = devices_choose(options, &devices);
    if (status != EXIT_OK)
        return status;
    rig_introduce(&devices, &options->log);

    double limit = options->time_limit;
    if (options->algo)
        return benchmark(options, &devices, stop, options->algo, limit > 0 ? limit : INFINITY);
    for (size_t i = 0; i < algo_count() && status == EXIT_OK && !stop->requested; i++)
        status = benchmark(options, &devices, stop, algo_at(i),
                           limit > 0 ? limit : SECONDS_FOR_EACH_ALGO);
    return status;
}
