/* The source of every offline search. It gives up a quarry's shares in their own order, each once
 * all before it has been searched, so that runs agree whatever the devices. */
#pragma once

#include "engine/source.h"
#include "search/quarry.h"

/* A position counts indexes from the start of the first work. */
struct hunt {
    struct source source;
    const struct quarry *quarry;
    uint64_t wanted; /* shares still to be given up */

    uint64_t works, handed_out;
    bool has_no_more;
    uint64_t searched;   /* every position below this */
    struct range *ahead; /* finished too, but beyond a gap */
    size_t ahead_count;

    struct share *shares; /* lowest first, and no more than are wanted */
    size_t share_count;
};

struct hunt hunt_start(const struct quarry *quarry, uint64_t wanted);
void hunt_free(struct hunt *hunt);

/* The next share, if no lower one can come. */
bool hunt_take(struct hunt *hunt, struct share *share);
/* The lowest so far, for a search that has been cut short. */
bool hunt_take_any(struct hunt *hunt, struct share *share);

/* It has given up all that was wanted, or searched all that there is. */
bool hunt_is_over(const struct hunt *hunt);
