#include "util/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool file_read_text(const char *path, size_t most_bytes, struct buffer *text, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    char chunk[4096];
    size_t size;
    do {
        size = fread(chunk, 1, sizeof chunk, file);
        buffer_append(text, chunk, size);
    } while (size == sizeof chunk && text->size <= most_bytes);
    int failure = ferror(file) ? errno : 0;
    fclose(file);

    if (failure)
        return fail(error, "cannot read %s: %s", path, strerror(failure));
    if (text->size > most_bytes)
        return fail(error, "%s is over the limit of %zu KiB", path, most_bytes / 1024);
    if (strlen(text->data) != text->size)
        return fail(error, "%s is UTF-16 or binary; save it as UTF-8", path);
    if (strncmp(text->data, "\ufeff", 3) == 0)
        buffer_drop_front(text, 3);
    return true;
}
