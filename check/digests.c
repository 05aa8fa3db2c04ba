/* Random records go to the device, and every digest that comes back is checked. */
#include "check/attempt.h"
#include "engine/hasher.h"
#include "util/bytes.h"
#include "util/memory.h"

enum { ONE_BLOCK_BYTES = 55, GPU_RECORDS = 1 << 21, CPU_RECORDS = 1 << 13, LONG_SHARE = 128 };

static bool compare(struct attempt *attempt, const struct hasher *hasher,
                    const struct portion *portion)
{
    const struct messages *messages = hasher->messages;
    size_t size = messages->algo->digests.size;
    uint8_t *actual = NEW(uint8_t, portion->count * size), expected[DIGEST_BYTES_MAX];
    hasher_read(hasher, actual);
    bool ok = true;
    for (uint32_t n = 0; ok && n < portion->count; n++) {
        messages_digest(messages, portion, n, expected);
        for (size_t at = 0; ok && at < size; at += 4) {
            uint32_t right = load_be32(expected + at), given = load_be32(actual + n * size + at);
            ok = right == given ||
                 attempt_wrong(attempt, n, right, given,
                               "records of %zu bytes: word %zu of %s's digest",
                               messages->record_bytes, at / 4, messages->algo->name);
        }
    }
    free(actual);
    return ok;
}

static bool hash_and_compare(struct attempt *attempt, struct hasher *hasher, uint32_t count)
{
    size_t bytes = count * hasher->messages->record_bytes;
    uint8_t *records = NEW(uint8_t, bytes);
    attempt_fill(attempt, records, bytes);
    struct portion portion = {count, .records = records};
    hasher_fill(hasher, &portion);
    attempt_randomize(attempt, &hasher->digests); /* so that none is right by being left over */
    hasher_run(hasher);
    hasher_fetch(hasher);
    attempt->finding.work += count;
    bool ok = attempt_wait(attempt) && compare(attempt, hasher, &portion);
    free(records);
    return ok;
}

static bool try_records(struct attempt *attempt, const char *algo, size_t size, uint32_t count)
{
    struct messages messages = {.algo = algo_find(algo), .record_bytes = size};
    struct hasher hasher = hasher_new(attempt->queue, &messages, count);
    bool ok = attempt_ready(attempt) && hash_and_compare(attempt, &hasher, count);
    hasher_free(&hasher);
    return ok;
}

bool test_digests(struct attempt *attempt)
{
    uint32_t count = attempt->info->is_gpu ? GPU_RECORDS : CPU_RECORDS;
    size_t any_size = 1 + attempt_random(attempt) % RECORD_BYTES_MAX;
    return try_records(attempt, "sha1", ONE_BLOCK_BYTES, count) &&
           try_records(attempt, "blake", ONE_BLOCK_BYTES, count / 2) &&
           try_records(attempt, "sha1", any_size, count / LONG_SHARE + 1) &&
           try_records(attempt, "blake", any_size, count / LONG_SHARE + 1);
}
