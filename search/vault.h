/* The course's file of DETI coins: on each line a V, the value in two digits, a colon and the coin.
 * Any number of processes may add to one at once. */
#pragma once

#include "search/formats.h"

enum { VAULT_LINE_SIZE = 4 + DETI_COIN_SIZE };

struct vault {
    const char *path;
    int file;
};

struct vault_line {
    char text[VAULT_LINE_SIZE + 1];
};

struct vault_line vault_line(const char *coin, unsigned value);

/* Creates the file if need be. `path` must outlive the vault. */
MUST_CHECK bool vault_open(struct vault *vault, const char *path, struct error *error);
void vault_close(struct vault *vault);

/* True once the line is on the disk. A failure leaves none of it in the file. */
MUST_CHECK bool vault_add(const struct vault *vault, const struct vault_line *line,
                          struct error *error);
