#include "monitor/service.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "monitor/health.h"
#include "monitor/ticker.h"
#include "util/memory.h"

struct service {
    struct watched miner;
    struct ticker *ticker;
    int socket;
    struct sockaddr_un manager;
    socklen_t manager_size;
    bool has_watchdog, warned;
    const struct health *told; /* NULL until the manager has heard that we are ready */
    uint64_t hashes;
};

static bool notify(struct service *service, const char *message)
{
    if (sendto(service->socket, message, strlen(message), MSG_DONTWAIT | MSG_NOSIGNAL,
               (const struct sockaddr *)&service->manager, service->manager_size) >= 0)
        return true;
    if (!service->warned)
        log_warning(service->miner.log, "Cannot reach the service manager at NOTIFY_SOCKET: %s",
                    strerror(errno));
    service->warned = true;
    return false;
}

static void report(void *context)
{
    struct service *service = context;
    struct snapshot *snapshot = stats_snapshot(service->miner.stats);
    const struct health *health = health_of(snapshot);
    if (health != service->told) {
        char message[128];
        snprintf(message, sizeof message, "%sSTATUS=%s", service->told ? "" : "READY=1\n",
                 health->meaning);
        if (notify(service, message))
            service->told = health;
    }
    if (service->has_watchdog && health_is_alive(snapshot, &service->hashes))
        notify(service, "WATCHDOG=1");
    snapshot_free(snapshot);
}

struct service *service_start(struct watched miner)
{
    const char *path = getenv("NOTIFY_SOCKET");
    if (!path || !path[0])
        return NULL;
    struct service *service = NEW(struct service, 1);
    service->miner = miner;
    service->has_watchdog = getenv("WATCHDOG_USEC") != NULL;
    service->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    size_t length = strnlen(path, sizeof service->manager.sun_path);
    service->manager.sun_family = AF_UNIX;
    service->manager_size = offsetof(struct sockaddr_un, sun_path) + length;
    memcpy(service->manager.sun_path, path, length);
    if (path[0] == '@') /* a name in the abstract namespace */
        service->manager.sun_path[0] = '\0';

    service->ticker = ticker_start(report, service);
    return service;
}

void service_stop(struct service *service)
{
    if (!service)
        return;
    ticker_stop(service->ticker);
    close(service->socket);
    free(service);
}
