#include "engine/hasher.h"

#include "util/bytes.h"

EACH_DIGEST(DECLARE_ROUTINE)
#define DIGEST_ROUTINE(name) ROUTINE_IN("algos/digests", name),
static const struct routine routines[] = {EACH_DIGEST(DIGEST_ROUTINE)};

const struct routine *messages_routine(const struct messages *messages)
{
    const struct digests *digests = &messages->algo->digests;
    return &routines[messages->record_bytes ? digests->records : digests->nonces];
}

size_t messages_footprint(const struct messages *messages)
{
    return 4 * record_words(messages->record_bytes) + messages->algo->digests.size;
}

void messages_digest(const struct messages *messages, const struct portion *portion, uint32_t n,
                     uint8_t *digest)
{
    const struct algo *algo = messages->algo;
    size_t size = messages->record_bytes;
    if (size > 0) {
        algo->digests.hash_record(portion->records + n * size, size, digest);
        return;
    }
    uint8_t header[HEADER_MAX];
    memcpy(header, messages->header, sizeof header);
    store_le32(header + algo->nonce.offset, portion->first_nonce + n);
    struct u256 hash;
    algo->hash(header, &hash);
    memcpy(digest, hash.byte + sizeof hash - algo->digests.size, algo->digests.size);
}

struct hasher hasher_new(struct queue *queue, const struct messages *messages, uint32_t capacity)
{
    const struct digests *digests = &messages->algo->digests;
    struct hasher hasher = {queue, messages, .batch.record_bytes = messages->record_bytes};
    fill_powers(hasher.batch.power);
    if (messages->record_bytes > 0) {
        struct layout layout = batch_layout(record_words(messages->record_bytes), capacity);
        hasher.records = mirror_new(queue, layout, NULL);
    } else {
        struct job job;
        digests->prepare(messages->header, 0, &job);
        memcpy(hasher.batch.job, job.word, sizeof hasher.batch.job);
    }
    hasher.digests = mirror_new(queue, batch_layout(digests->size / 4, capacity), NULL);
    queue_load(queue, messages_routine(messages));
    return hasher;
}

void hasher_free(struct hasher *hasher)
{
    mirror_free(hasher->queue, &hasher->records);
    mirror_free(hasher->queue, &hasher->digests);
}

void hasher_fill(struct hasher *hasher, const struct portion *portion)
{
    const size_t size = hasher->messages->record_bytes;
    const struct layout layout = batch_layout(record_words(size), portion->count);
    hasher->batch.first_nonce = portion->first_nonce;
    hasher->batch.count = portion->count;
    hasher->records.layout.columns = hasher->digests.layout.columns = portion->count;

    const uint8_t *from = portion->records;
    for (uint32_t column = 0; size > 0 && column < layout.columns; column++) {
        uint32_t *to = hasher->records.host + layout_offset(layout, 0, column);
        for (size_t i = 0; i < size / 4; i++, from += 4, to += BATCH_GROUP)
            *to = load_be32(from);
        uint32_t last = 0x80000000 >> 8 * (size % 4);
        for (size_t i = 0; i < size % 4; i++)
            last |= (uint32_t)*from++ << (24 - 8 * i);
        *to = last;
    }
}

void hasher_run(struct hasher *hasher)
{
    /* A kernel of nonces takes the same arguments as one of records, and leaves the last alone. */
    const struct mirror *input = &hasher->digests;
    size_t run = NONCE_RUN;
    if (hasher->messages->record_bytes > 0) {
        run = RECORD_RUN;
        input = &hasher->records;
        queue_send(hasher->queue, input);
    }
    size_t threads = (hasher->batch.count + run - 1) / run;
    queue_launch(hasher->queue, &(struct kernel_call){messages_routine(hasher->messages), threads,
                                                      WITH_ARGUMENTS(hasher->batch),
                                                      .mirrors = {&hasher->digests, input}});
}

void hasher_fetch(struct hasher *hasher)
{
    queue_fetch(hasher->queue, &hasher->digests);
}

void hasher_read(const struct hasher *hasher, uint8_t *digests)
{
    const struct layout layout = batch_layout(hasher->digests.layout.rows, hasher->batch.count);
    for (uint32_t column = 0; column < layout.columns; column++) {
        const uint32_t *from = hasher->digests.host + layout_offset(layout, 0, column);
        for (size_t i = 0; i < layout.rows; i++, digests += 4)
            store_be32(digests, from[i * BATCH_GROUP]);
    }
}
