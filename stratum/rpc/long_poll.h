/* A request that the server holds until it has news. It only saves time: when it fails, the client
 * polls until it works again. */
#pragma once

#include "stratum/rpc/call.h"

enum { LONG_POLL_SECONDS = 1800 };

struct long_poll {
    struct call call;
    double due_at;
    bool broken; /* the latest one failed */
};

/* Whether it is time to start `call` again. */
bool long_poll_due(const struct long_poll *poll, double now);
/* Whether one is out that can be trusted to bring the news. */
bool long_poll_listening(const struct long_poll *poll);
/* Closes an ended call and paces the next. `new_block` says if it brought one. */
void long_poll_finish(struct long_poll *poll, const struct reply *reply, bool new_block,
                      double now);
void long_poll_close(struct long_poll *poll);
