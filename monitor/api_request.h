/* What a client of the text API asks for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { API_REQUEST_MAX = 1024 };

enum api_command {
    API_SUMMARY,
    API_THREADS,
    API_POOL,
    API_HWINFO,
    API_HELP,
    API_SWITCH_POOL,
    API_SET_URL,
    API_QUIT,
    API_COMMAND_COUNT,
};

const char *api_command_name(enum api_command command);
bool api_command_controls(enum api_command command);

struct api_request {
    enum api_command command;
    long pool; /* for pool and switchpool; -1 if none was named */
    char url[API_REQUEST_MAX];
};

enum api_parse { API_PARSED, API_UNFINISHED, API_REFUSED };

/* Judges the bytes that have come so far. Nothing that a browser can send is a control command. */
enum api_parse api_request_parse(const char *bytes, size_t size, struct api_request *request);
