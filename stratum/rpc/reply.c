#include "stratum/rpc/reply.h"

#include "stratum/rpc/document.h"

enum { HTTP_OK = 200, HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403 };

const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool member_number(const json_t *object, const char *key, json_int_t most, json_int_t *number)
{
    const json_t *member = json_object_get(object, key);
    *number = json_integer_value(member);
    return json_is_integer(member) && *number >= 0 && *number <= most;
}

static const char *passing_condition(json_int_t code)
{
    switch (code) {
    case RPC_NO_PEERS:
        return "has no peers";
    case RPC_SYNCING:
        return "is still syncing its chain";
    case RPC_WARMING_UP:
        return "is still starting";
    default:
        return NULL;
    }
}

/* Nodes send an object; pools also send stratum's array, or bare text. */
static struct reply read_error(const char *method, const json_t *error)
{
    bool is_array = json_is_array(error);
    const json_t *code = is_array ? json_array_get(error, 0) : json_object_get(error, "code");
    const json_t *text = is_array ? json_array_get(error, 1) : json_object_get(error, "message");
    const char *message = json_string_value(text ? text : error);
    if (!message)
        message = "no reason given";

    struct reply reply = {.kind = REPLY_ERROR, .code = json_integer_value(code)};
    const char *condition = passing_condition(reply.code);
    if (condition) {
        reply.kind = REPLY_NOT_READY;
        fail(&reply.error, "the node %s (\"%s\")", condition, message);
    } else {
        fail(&reply.error, "%s was refused: %s", method, message);
    }
    return reply;
}

struct reply reply_parse(const char *method, long status, const char *body, size_t size)
{
    struct reply reply = {.kind = REPLY_MISSING};
    if (status == HTTP_UNAUTHORIZED) {
        fail(&reply.error, "the RPC user or password is wrong (HTTP 401): check -u and -p, or "
                           "give the node's --cookie-file");
        return reply;
    }

    struct error why = {"it has neither a result nor an error"};
    json_t *document = document_parse(body, size, &why);
    json_t *error = json_object_get(document, "error");
    json_t *result = json_object_get(document, "result");
    if (error && !json_is_null(error) && !json_is_false(error))
        reply = read_error(method, error);
    else if (result && status == HTTP_OK)
        reply = (struct reply){.kind = REPLY_RESULT, .result = json_incref(result)};
    else if (status == HTTP_OK)
        fail(&reply.error, "the reply to %s is not usable JSON-RPC: %s", method, why.text);
    else if (status == HTTP_FORBIDDEN)
        fail(&reply.error, "%s is forbidden (HTTP 403): check rpcallowip and rpcwhitelist", method);
    else
        fail(&reply.error, "the server answered %s with HTTP %ld", method, status);
    json_decref(document);
    return reply;
}

void reply_free(struct reply *reply)
{
    json_decref(reply->result);
    reply->result = NULL;
}
