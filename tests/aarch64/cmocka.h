/* Stands in for the little of cmocka that the kernels' tests use, when they are cross-compiled:
 * the real one for another architecture would mean changing the machine's apt sources. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    void *initial_state;
};

#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define _fail(file, line) exit(1) /* NOLINT(bugprone-reserved-identifier) */
#define assert_true(holds) \
    ((holds) ? (void)0 : fail_msg("%s:%d: failed: %s", __FILE__, __LINE__, #holds))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_int_equal(a, b) assert_true((a) == (b))
#define assert_in_range(value, least, most) assert_true((value) >= (least) && (value) <= (most))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define skip() fail_msg("nothing is to be skipped here")

#define cmocka_unit_test(function) ((struct CMUnitTest){#function, function, NULL})
#define cmocka_run_group_tests_name(name, tests, setup, teardown) \
    run_group(name, tests, sizeof(tests) / sizeof(tests)[0])
#define _cmocka_run_group_tests(name, tests, count, setup, teardown) run_group(name, tests, count)

static inline int run_group(const char *name, const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *state = tests[i].initial_state;
        tests[i].test_func(&state);
    }
    printf("  PASS  %s on aarch64: %zu passed\n", name, count);
    return 0;
}
