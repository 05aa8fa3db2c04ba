#include "stratum/solo/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stratum/rpc/chain.h"
#include "util/file.h"

enum { BLOCK_FILE_MAX = 33 << 20 }; /* more than the largest template could make */

static bool name_folder(const char *chosen, struct path *folder)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (chosen)
        snprintf(folder->text, sizeof folder->text, "%s", chosen);
    else if (state && state[0] == '/')
        snprintf(folder->text, sizeof folder->text, "%s/midstate/blocks", state);
    else if (home && home[0])
        snprintf(folder->text, sizeof folder->text, "%s/.local/state/midstate/blocks", home);
    else
        return false;
    return true;
}

/* A new name is durable only once the folder that lists it is. */
static bool sync_folder_of(struct path path)
{
    int fd = open(dirname(path.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool synced = fsync(fd) == 0 || errno == EINVAL; /* some file systems have no such step */
    close(fd);
    return synced;
}

/* Reports nothing: the first write says what is wrong. */
static void make_folders(const struct path *folder)
{
    struct path part = {0};
    for (size_t i = 0; folder->text[i]; i++) {
        part.text[i] = folder->text[i];
        bool is_whole = folder->text[i + 1] == '/' || folder->text[i + 1] == '\0';
        if (is_whole && mkdir(part.text, 0700) == 0)
            sync_folder_of(part);
    }
}

bool store_open(const char *chosen, struct path *folder, struct error *error)
{
    if (!name_folder(chosen, folder))
        return fail(error, "found blocks have nowhere to go, as HOME is not set: give --block-dir");
    make_folders(folder);
    struct path trial;
    snprintf(trial.text, sizeof trial.text, "%s/trial-%d", folder->text, (int)getpid());
    if (!store_write(&trial, "00", error))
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

bool store_write(const struct path *path, const char *hex, struct error *error)
{
    struct path draft;
    snprintf(draft.text, sizeof draft.text, "%s.part", path->text);
    FILE *file = fopen(draft.text, "we");
    bool written = file && fprintf(file, "%s\n", hex) > 0 && fflush(file) == 0 &&
                   fsync(fileno(file)) == 0 && rename(draft.text, path->text) == 0 &&
                   sync_folder_of(*path);
    if (!written) {
        fail(error, "cannot write %s: %s", path->text, strerror(errno));
        unlink(draft.text);
    }
    if (file)
        fclose(file);
    return written;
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
