#include "cli/restart.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char COUNTS_VARIABLE[] = "MIDSTATE_COUNTS_FD";

void restart_process(const struct snapshot *counts, char **argv, struct error *error)
{
    FILE *file = fdopen(memfd_create("midstate-counts", 0), "w");
    if (file && snapshot_write(counts, file) && fseek(file, 0, SEEK_SET) == 0) {
        char number[16];
        snprintf(number, sizeof number, "%d", fileno(file));
        setenv(COUNTS_VARIABLE, number, 1);
        /* This very program, even if an upgrade has replaced its file. */
        execv("/proc/self/exe", argv);
    }
    fail(error, "cannot restart: %s", strerror(errno));
    if (file)
        fclose(file);
}

struct snapshot *restart_take_counts(char **argv)
{
    const char *number = getenv(COUNTS_VARIABLE);
    FILE *file = number ? fdopen((int)strtol(number, NULL, 10), "r") : NULL;
    if (!file)
        return NULL;
    struct snapshot *counts = snapshot_read(file);
    fclose(file);
    unsetenv(COUNTS_VARIABLE);
    /* Or ps and pkill would now know us as "exe". */
    prctl(PR_SET_NAME, basename(argv[0]));
    return counts;
}
