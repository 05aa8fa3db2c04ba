/* What an HTTP status and body mean as a JSON-RPC reply. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "util/error.h"

/* The codes that Bitcoin's nodes and dcrd share. */
enum {
    RPC_NO_PEERS = -9,
    RPC_SYNCING = -10,
    RPC_WARMING_UP = -28,
    RPC_NO_SUCH_METHOD = -32601,
};

enum reply_kind {
    REPLY_RESULT,
    REPLY_ERROR,     /* the server understood, and said no */
    REPLY_NOT_READY, /* the same, but it will recover by itself */
    REPLY_MISSING,   /* no connection, no login, no answer in time, or not JSON-RPC */
};

struct reply {
    enum reply_kind kind;
    json_t *result;     /* owned; JSON's null is a result too */
    json_int_t code;    /* of an error */
    struct error error; /* for all but a result */
};

/* Errors count whatever the status, since nodes send them with 200, 404 and 500 alike. */
struct reply reply_parse(const char *method, long status, const char *body, size_t size);
void reply_free(struct reply *reply);

/* NULL unless `object` has such a member and it is a string. */
const char *member_text(const json_t *object, const char *key);
/* False unless the member is a whole number from 0 to `most`. */
MUST_CHECK bool member_number(const json_t *object, const char *key, json_int_t most,
                              json_int_t *number);
