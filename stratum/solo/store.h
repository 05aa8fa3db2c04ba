/* Found blocks on disk, one a file, in the hex that submitblock takes. */
#pragma once

#include "algos/target.h"
#include "util/save.h"

/* Makes the folder, `chosen` or the default, and proves that it can be written. */
MUST_CHECK bool store_open(const char *chosen, struct path *folder, struct error *error);

/* Where the block with this header goes: a name of its own that also tells its parent. */
struct path store_path(const struct path *folder, uint32_t height, const uint8_t *header);
/* Renames a block that the node refused, so that no later run sends it again. */
void store_mark_rejected(struct path *path);

/* A block on `parent` that an earlier run left undelivered, for the caller to free; or NULL. */
char *store_find(const struct path *folder, uint32_t height, const struct u256 *parent,
                 struct path *path);
