/* Where the text API listens, and whom it admits. */
#pragma once

#include "monitor/listener.h"
#include "monitor/monitor.h"

enum { API_DEFAULT_PORT = 4068, API_RULES_MAX = 64 };

enum access { ACCESS_NONE, ACCESS_READ, ACCESS_CONTROL };

struct access_rule {
    uint32_t network, mask; /* in the host's byte order */
    enum access access;
};

struct api_config {
    struct listen_address address; /* a port of 0 turns the API off */
    bool port_may_move;            /* nobody named it, so the next free one will do */
    size_t rule_count;
    struct access_rule rules[API_RULES_MAX]; /* the first that matches wins */
};

MUST_CHECK bool api_config_read(const struct monitor_config *given, struct api_config *config,
                                struct error *error);

enum access api_access(const struct api_config *config, struct in_addr client);
