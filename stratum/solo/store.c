#include "stratum/solo/store.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "stratum/chain.h"
#include "util/file.h"

enum { BLOCK_FILE_MAX = 33 << 20 }; /* more than the largest template could make */

bool store_open(const char *chosen, struct path *folder, struct error *error)
{
    if (!save_path(chosen, "blocks", folder))
        return fail(error, "found blocks have nowhere to go, as HOME is not set: give --block-dir");
    save_make_folder(folder);
    struct path trial;
    snprintf(trial.text, sizeof trial.text, "%s/trial-%d", folder->text, (int)getpid());
    if (!save_text(&trial, "00", error))
        return fail(error, "found blocks could not be saved (%s): give --block-dir", error->text);
    unlink(trial.text);
    return true;
}

/* The last digits of a hash, since its first are zeros. */
static struct path name_start(uint32_t height, const struct u256 *parent)
{
    struct path start;
    snprintf(start.text, sizeof start.text, "%u-%s-", height, hash_text(parent->byte).text + 48);
    return start;
}

struct path store_path(const struct path *folder, uint32_t height, const uint8_t *header)
{
    struct path path;
    struct u256 parent = header_parent(header);
    snprintf(path.text, sizeof path.text, "%s/%s%s.hex", folder->text,
             name_start(height, &parent).text, hash_text(header + ROOT_OFFSET).text + 48);
    return path;
}

void store_mark_rejected(struct path *path)
{
    struct path marked;
    snprintf(marked.text, sizeof marked.text, "%s.rejected", path->text);
    if (rename(path->text, marked.text) == 0)
        *path = marked;
}

static char *read_hex(const struct path *path)
{
    struct buffer text = {0};
    if (file_read_text(path->text, BLOCK_FILE_MAX, &text, &(struct error){0}))
        text.data[strspn(text.data, "0123456789abcdefABCDEF")] = '\0';
    else
        buffer_free(&text);
    return text.data;
}

char *store_find(const struct path *folder, uint32_t height, const struct u256 *parent,
                 struct path *path)
{
    DIR *listing = opendir(folder->text);
    if (!listing)
        return NULL;
    struct path start = name_start(height, parent);
    char *hex = NULL;
    for (const struct dirent *entry; !hex && (entry = readdir(listing));) {
        const char *ending = strrchr(entry->d_name, '.');
        if (strncmp(entry->d_name, start.text, strlen(start.text)) != 0 || !ending ||
            strcmp(ending, ".hex") != 0)
            continue;
        snprintf(path->text, sizeof path->text, "%s/%s", folder->text, entry->d_name);
        hex = read_hex(path);
    }
    closedir(listing);
    return hex;
}
