/* The formats that people search SHA-1 for. Each fills a zeroed text_format, or says what is wrong
 * with its input. */
#pragma once

#include <time.h>

#include "search/text.h"

/* A version 1 stamp, dated `now`. */
MUST_CHECK bool hashcash_format(struct text_format *format, const char *resource, unsigned bits,
                                time_t now, struct error *error);

/* `commit` as git cat-file prints it, with white space added so that its id begins with the hex
 * digits of `prefix`. The message is git's header, a NUL, and the new commit. */
MUST_CHECK bool git_format(struct text_format *format, const struct buffer *commit,
                           const char *prefix, struct error *error);

enum { DETI_COIN_SIZE = 55 };

/* A DETI coin that carries `text`. Each call starts at a new random serial. */
MUST_CHECK bool deti_format(struct text_format *format, const char *text, struct error *error);
/* The zero bits after a coin's signature, up to 99. */
unsigned deti_value(const uint8_t digest[TEXT_DIGEST_SIZE]);
