#include "cli/progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/text.h"

enum { CELLS = 16, USUAL_COLUMNS = 80 };

static const double FIRST_DRAW_SECONDS = 0.3, REDRAW_SECONDS = 0.1;

#define ERASE_TO_END "\033[K"

struct progress progress_start(const struct log *log)
{
    const char *terminal = getenv("TERM");
    bool is_wanted = log->level >= LEVEL_INFO && isatty(STDERR_FILENO) &&
                     !(terminal && strcmp(terminal, "dumb") == 0);
    if (is_wanted)
        setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    return (struct progress){is_wanted, clock_now() + FIRST_DRAW_SECONDS};
}

static void draw(const char *line)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int columns = window.ws_col > 0 ? window.ws_col : USUAL_COLUMNS;

    flockfile(stderr);
    fprintf(stderr, "%.*s\r", columns - 1, line);
    fflush(stderr);
    /* This waits in the stream's buffer, and goes out ahead of whatever is written next. */
    fputs(ERASE_TO_END, stderr);
    funlockfile(stderr);
}

void progress_show(struct progress *progress, double fraction, const char *format, ...)
{
    double now = clock_now();
    if (!progress->is_wanted || now < progress->draw_at)
        return;
    progress->draw_at = now + REDRAW_SECONDS;

    char line[256] = "[";
    memset(line + 1, '-', CELLS);
    memset(line + 1, '#', (size_t)(CELLS * fmin(fmax(fraction, 0), 1)));
    char *text = stpcpy(line + 1 + CELLS, "] ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, line + sizeof line - text, format, arguments);
    va_end(arguments);
    text_make_printable(text);
    draw(line);
}

void progress_clear(const struct progress *progress)
{
    if (progress->is_wanted)
        fflush(stderr);
}
