#include "stratum/client.h"

#include <stdarg.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

void client_fail(struct client *client, const char *format, ...)
{
    if (client->state != CLIENT_CONNECTING && client->state != CLIENT_READY)
        return;
    struct error failure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.text, sizeof failure.text, format, arguments);
    va_end(arguments);
    client->failure = failure;
    client->state = CLIENT_FAILED;
}

void client_dump(const struct client *client, char direction, const char *text)
{
    if (!client->log->protocol)
        return;
    /* Well past the longest log line, so that a password is never cut in two and so missed. */
    char *shown = must(strndup(text, 1 << 14));
    text_hide(shown, client->config->password);
    log_result(client->log, "%c %s", direction, shown);
    free(shown);
}
