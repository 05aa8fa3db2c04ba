/* What a pool may tell or ask a miner. */
#include <math.h>
#include <string.h>

#include "stratum/chain.h"
#include "stratum/v1/session.h"
#include "util/text.h"

enum { LONGEST_MOVE_WAIT = 60, UNKNOWN_METHOD = 20 };

struct call {
    struct session *session;
    json_t *id, *params;
    double now;
};

/* Takes the references to `result` and `error`. */
static void answer(const struct call *call, json_t *result, json_t *error)
{
    json_t *reply = json_pack("{s:O?,s:o?,s:o?}", "id", call->id, "result", result, "error", error);
    if (call->id && !json_is_null(call->id) && call->session->dialect->takes_replies)
        session_send(call->session, reply);
    else
        json_decref(reply);
}

static void notify(const struct call *call)
{
    session_take_job(call->session, call->params, call->now);
}

static void use_target(struct session *session, const struct u256 *target, double difficulty)
{
    struct jobs *jobs = &session->jobs;
    if (!jobs->has_target || !same_hash(&jobs->target, target))
        log_info(session->client->log, "Stratum difficulty set to %.10g", difficulty);
    if (jobs_set_target(jobs, target))
        session->client->generation++;
}

static void set_difficulty(const struct call *call)
{
    double difficulty = json_number_value(json_array_get(call->params, 0));
    if (difficulty <= 0) {
        session_refuse(call->session, "a difficulty that is not a number above 0");
        return;
    }
    struct u256 target = jobs_target_at(&call->session->jobs, difficulty);
    use_target(call->session, &target, difficulty);
}

static void set_target(const struct call *call)
{
    struct u256 target;
    if (!hash_from_text(&target, json_string_value(json_array_get(call->params, 0)))) {
        session_refuse(call->session, "a target that is not 64 hex digits");
        return;
    }
    use_target(call->session, &target, jobs_difficulty_of(&call->session->jobs, &target));
}

static void set_extranonce(const struct call *call)
{
    /* Going on with the old one would make every share wrong. */
    struct error error;
    if (!extranonce_read(call->params, 0, &call->session->connection.extranonce, &error))
        client_fail(call->session->client, "its new extranonce is malformed: %s", error.text);
}

/* Pools send numbers here as strings too. */
static double loose_number(const json_t *value)
{
    return json_is_string(value) ? strtod(json_string_value(value), NULL)
                                 : json_number_value(value);
}

static bool read_destination(const json_t *params, const struct endpoint *from, struct endpoint *to,
                             struct error *error)
{
    const json_t *host = json_array_get(params, 0);
    const char *name = json_string_length(host) > 0 ? json_string_value(host) : from->host;
    double port = loose_number(json_array_get(params, 1));
    bool is_bare_ipv6 = strchr(name, ':') && name[0] != '[';
    struct url_text address;
    snprintf(address.text, sizeof address.text, is_bare_ipv6 ? "[%s]:%g" : "%s:%g", name,
             port != 0 ? port : from->port);
    if (strpbrk(name, "/@?#") || !endpoint_parse(address.text, to, NULL, error))
        return fail(error, "refused a redirect that names no valid host and port");
    to->tls = from->tls;
    return true;
}

static void reconnect(const struct call *call)
{
    struct client *client = call->session->client;
    struct error error;
    if (!read_destination(call->params, &client->endpoint, &client->moved_to, &error) ||
        !net_may_follow(client->config, &client->endpoint, &client->moved_to, &error)) {
        session_refuse(call->session, "client.reconnect: %s", error.text);
        return;
    }
    double wait = loose_number(json_array_get(call->params, 2));
    client->move_after_seconds = fmin(fmax(wait, 0), LONGEST_MOVE_WAIT);
    client->state = CLIENT_MOVED;
}

static void show_message(const struct call *call)
{
    const char *text = json_string_value(json_array_get(call->params, 0));
    client_log(call->session->client, LEVEL_INFO, "The pool says: %s", text ? text : "");
    answer(call, json_true(), NULL);
}

static void get_version(const struct call *call)
{
    answer(call, json_string(call->session->client->config->user_agent), NULL);
}

static void ping(const struct call *call)
{
    answer(call, json_string("pong"), NULL);
}

void session_obey(struct session *session, const char *method, json_t *message, double now)
{
    static const struct {
        const char *name;
        void (*obey)(const struct call *call);
    } methods[] = {
        {"mining.notify", notify},
        {"mining.set_difficulty", set_difficulty},
        {"mining.set_target", set_target},
        {"mining.set_extranonce", set_extranonce},
        {"mining.ping", ping},
        {"client.reconnect", reconnect},
        {"client.show_message", show_message},
        {"client.get_version", get_version},
    };
    const struct call call = {session, json_object_get(message, "id"),
                              json_object_get(message, "params"), now};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i].name, method) == 0) {
            methods[i].obey(&call);
            return;
        }
    client_log(session->client, LEVEL_DEBUG, "Ignored the unknown method %s", method);
    answer(&call, NULL, json_pack("[isn]", UNKNOWN_METHOD, "unknown method"));
}
