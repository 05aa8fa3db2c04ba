#include "cli/check_report.h"

#include <inttypes.h>
#include <math.h>

#include "cli/report.h"
#include "util/memory.h"

static const char *const grade_names[] = {
    [GRADE_PASSED] = "passed",
    [GRADE_WRONG] = "WRONG",
    [GRADE_FAULT] = "FAULT",
    [GRADE_UNABLE] = "not run",
};

static const char *const stage_keys[STAGE_COUNT] = {"send_seconds", "kernel_seconds",
                                                    "fetch_seconds"};

static struct short_text readings_text(double celsius, double watts)
{
    struct short_text readings = {""};
    if (!isnan(celsius))
        snprintf(readings.text, sizeof readings.text, ", %.0f C", celsius);
    size_t length = strlen(readings.text);
    if (!isnan(watts))
        snprintf(readings.text + length, sizeof readings.text - length, ", %.0f W", watts);
    return readings;
}

void check_describe(const struct examinee *examinee, char *text, size_t capacity)
{
    unsigned rounds = examinee->report.rounds;
    snprintf(text, capacity, "%s: %u round%s%s", device_label(examinee->plan.info).text, rounds,
             rounds == 1 ? "" : "s", readings_text(examinee->celsius, examinee->watts).text);
}

static struct error explain(const struct finding *finding)
{
    struct error why = finding->error;
    const struct mismatch *wrong = &finding->mismatch;
    if (finding->grade == GRADE_WRONG)
        fail(&why, "index %" PRIu64 ", expected 0x%08x, actual 0x%08x (%s)", wrong->index,
             wrong->expected, wrong->actual, wrong->place);
    text_make_printable(why.text);
    return why;
}

void check_log_failures(const struct options *options, struct examinee *examinee)
{
    for (size_t test = 0; test < TEST_COUNT; test++) {
        const struct finding *finding = &examinee->report.finding[test];
        if (finding->grade == GRADE_PASSED || examinee->is_logged[test])
            continue;
        examinee->is_logged[test] = true;
        log_error(&options->log, "%s %s %s with --seed %u: %s",
                  device_label(examinee->plan.info).text,
                  finding->grade == GRADE_UNABLE ? "cannot run" : "failed", tests[test].name,
                  finding->seed, explain(finding).text);
    }
}

static double rate_of(const struct finding *finding)
{
    double seconds = finding->usage.seconds[STAGE_KERNEL];
    return seconds > 0 ? finding->work / seconds : 0;
}

static void print_json(const struct examinee *examinee, size_t test)
{
    const struct device_info *info = examinee->plan.info;
    const struct finding *finding = &examinee->report.finding[test];
    const struct mismatch *wrong = &finding->mismatch;
    json_t *line = must(json_pack("{s:i,s:s,s:s,s:b,s:f,s:s+,s:I,s:i}", "device", info->number,
                                  "name", info->name, "test", tests[test].name, "passed",
                                  finding->grade == GRADE_PASSED, "rate", rate_of(finding), "unit",
                                  tests[test].unit, "/s", "seed", (json_int_t)finding->seed, "runs",
                                  examinee->report.runs[test]));
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        json_object_set_new(line, stage_keys[stage], json_real(finding->usage.seconds[stage]));
    /* jansson makes no value of a NAN, and so leaves these out. */
    json_object_set_new(line, "peak_celsius", json_real(examinee->peak_celsius));
    json_object_set_new(line, "peak_watts", json_real(examinee->peak_watts));
    if (finding->grade == GRADE_WRONG)
        json_object_update_new(line, json_pack("{s:I,s:I,s:I}", "index", (json_int_t)wrong->index,
                                               "expected", (json_int_t)wrong->expected, "actual",
                                               (json_int_t)wrong->actual));
    if (finding->grade != GRADE_PASSED)
        json_object_set_new(line, "error", json_string(explain(finding).text));
    report_print_json(line);
}

static void print_row(const struct exam_report *report, size_t test)
{
    const struct finding *finding = &report->finding[test];
    printf("%-8s %-7s %6u", tests[test].name, grade_names[finding->grade], report->runs[test]);
    if (finding->grade != GRADE_PASSED) {
        printf("  seed %u: %s\n", finding->seed, explain(finding).text);
        return;
    }
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        printf(" %10.3f", 1e3 * finding->usage.seconds[stage]);
    double rate = rate_of(finding);
    printf(" %9.2f %s%s%s/s\n", rate / (rate < 1e9 ? 1e6 : 1e9), rate < 1e9 ? "M" : "G",
           tests[test].unit[1] ? " " : "", tests[test].unit);
}

void check_print(const struct options *options, const struct examinee *examinee)
{
    const struct device_info *info = examinee->plan.info;
    if (!options->json) {
        struct short_text peaks = readings_text(examinee->peak_celsius, examinee->peak_watts);
        printf("%s, %s: seed %u%s%s\n", device_label(info).text, info->name, examinee->plan.seed,
               peaks.text, *peaks.text ? " at most" : "");
        printf("%-8s %-7s %6s %10s %10s %10s %9s\n", "test", "result", "runs", "send ms",
               "kernel ms", "fetch ms", "rate");
    }
    for (size_t test = 0; test < TEST_COUNT; test++) {
        if (examinee->report.runs[test] > 0 && options->json)
            print_json(examinee, test);
        else if (examinee->report.runs[test] > 0)
            print_row(&examinee->report, test);
    }
    fflush(stdout);
}
