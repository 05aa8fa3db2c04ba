/* Spoils a word that a device sends back. The rig is linked so that queue_fetch comes here.
 *
 * MIDSTATE_FLIP is WORD^MASK[@SECONDS]: from so long after the first fetch, the word at that offset
 * of every matrix that has one is XORed with the mask. With | for ^, it is ORed. */
#include <stdatomic.h>
#include <stdlib.h>

#include "engine/queue.h"
#include "util/clock.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void __real_queue_fetch(struct queue *queue, const struct mirror *mirror);
void __wrap_queue_fetch(struct queue *queue, const struct mirror *mirror);

void __wrap_queue_fetch(struct queue *queue, const struct mirror *mirror)
{
    static _Atomic double first_at;
    atomic_compare_exchange_strong(&first_at, &(double){0}, clock_now());
    __real_queue_fetch(queue, mirror);
    char *rest = getenv("MIDSTATE_FLIP");
    if (!rest || !queue_wait(queue, &(struct error){0}))
        return;
    size_t offset = strtoul(rest, &rest, 0);
    bool flips = *rest == '^';
    uint32_t mask = strtoul(rest + 1, &rest, 0);
    double after_seconds = *rest == '@' ? strtod(rest + 1, NULL) : 0;
    if (offset < layout_words(mirror->layout) && clock_now() >= first_at + after_seconds)
        mirror->host[offset] = flips ? mirror->host[offset] ^ mask : mirror->host[offset] | mask;
}
/* NOLINTEND(bugprone-reserved-identifier) */
