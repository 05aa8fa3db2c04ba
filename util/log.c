#include "util/log.h"

#include <stdarg.h>
#include <syslog.h>
#include <time.h>

#include "util/text.h"

static const struct {
    const char *color;
    int priority;
} styles[] = {
    [LEVEL_ERROR] = {"\033[31m", LOG_ERR},     [LEVEL_WARNING] = {"\033[33m", LOG_WARNING},
    [LEVEL_RESULT] = {"\033[32m", LOG_NOTICE}, [LEVEL_INFO] = {"\033[0m", LOG_INFO},
    [LEVEL_DEBUG] = {"\033[2m", LOG_DEBUG},
};

static void print_line(const struct log *log, enum log_level level, const char *text)
{
    char stamp[32];
    struct tm local;
    strftime(stamp, sizeof stamp, "%F %T", localtime_r(&(time_t){time(NULL)}, &local));
    fprintf(log->stream, "[%s] %s%s%s\n", stamp, log->color ? styles[level].color : "", text,
            log->color ? "\033[0m" : "");
    fflush(log->stream);
}

void log_line(const struct log *log, enum log_level level, const char *format, ...)
{
    if (level > log->level)
        return;
    char text[LOG_LINE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_make_printable(text);

    if (log->syslog)
        syslog(styles[level].priority, "%s", text);
    else if (log->stream)
        print_line(log, level, text);
}
