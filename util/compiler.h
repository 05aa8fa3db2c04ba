/* Annotations that make the compiler check callers. */
#pragma once

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
