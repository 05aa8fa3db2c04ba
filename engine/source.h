/* Where work comes from and where shares go. The engine calls a source from one thread only, so
 * a source needs no locks. */
#pragma once

#include "engine/work.h"

/* Each source extends this, with it as the first member. */
struct source {
    const struct source_ops *ops;
    /* Raise it when the work handed out so far is no longer worth searching. */
    uint64_t generation;
};

struct source_ops {
    /* False if there is none just now. No message may be handed out twice. */
    bool (*next_work)(struct source *source, struct work *work);
    /* False if it cannot take one just now: the share is offered again, and the search slows. */
    bool (*take_share)(struct source *source, const struct share *share);
    /* Optional. Every share in `range` has been taken. Ranges finish in any order. */
    void (*range_done)(struct source *source, struct ticket ticket, struct range range);
    /* Optional. Does its input and output, sleeping for at most `seconds` and only until
     * `wake_fd` is readable. */
    void (*wait)(struct source *source, int wake_fd, double seconds);
};
