#include "stratum/client.h"

#include <jansson.h>
#include <stdarg.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

void client_fail(struct client *client, const char *format, ...)
{
    if (!client_is_alive(client))
        return;
    struct error failure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.text, sizeof failure.text, format, arguments);
    va_end(arguments);
    client->failure = failure;
    client->state = CLIENT_FAILED;
}

void client_give_up(struct client *client, const char *cause)
{
    client_fail(client, "%s", cause);
    client->state = CLIENT_UNUSABLE;
}

void client_log(const struct client *client, enum log_level level, const char *format, ...)
{
    if (level > client->log->level)
        return;
    /* Well past the longest log line, so that a password is never cut in two and so missed. */
    char text[2 * LOG_LINE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_hide(text, client->config->password);
    log_line(client->log, level, "%s", text);
}

/* JSON can spell a password in many ways, so bring the text to jansson's, and look for that. */
static char *respelled(const char *text, const char *password)
{
    json_t *message = json_loads(text, 0, NULL), *secret = json_string(password);
    char *shown = must(message ? json_dumps(message, JSON_COMPACT) : strdup(text));
    char *quoted = json_dumps(secret, JSON_ENCODE_ANY);
    if (quoted) {
        quoted[strlen(quoted) - 1] = '\0';
        text_hide(shown, quoted + 1);
    }
    free(quoted);
    json_decref(secret);
    json_decref(message);
    return shown;
}

void client_dump(const struct client *client, char direction, const char *text)
{
    if (!client->log->protocol)
        return;
    char *shown = respelled(text, client->config->password);
    client_log(client, LEVEL_RESULT, "%c %s", direction, shown);
    free(shown);
}
