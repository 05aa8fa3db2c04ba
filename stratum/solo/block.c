#include "stratum/solo/block.h"

#include "stratum/chain.h"
#include "util/memory.h"

enum { EXTRANONCE_SIZE = 8, DEPTH_MAX = 32 };

static void put_number(struct buffer *out, uint64_t number, size_t size)
{
    uint8_t bytes[8];
    extranonce_bytes(bytes, size, number);
    buffer_append(out, bytes, size);
}

/* Bitcoin's CompactSize. */
static void put_count(struct buffer *out, size_t count)
{
    if (count >= 0xfd)
        put_number(out, count <= 0xffff ? 0xfd : 0xfe, 1);
    put_number(out, count, count < 0xfd ? 1 : count <= 0xffff ? 2 : 4);
}

/* BIP 34 wants the shortest push: an opcode up to 16, then a number whose top bit is its sign. */
static void put_height(struct buffer *script, uint32_t height)
{
    if (height <= 16) {
        put_number(script, 0x50 + height, 1);
        return;
    }
    size_t size = 1;
    while (height >> (8 * size - 1))
        size++;
    put_number(script, size, 1);
    put_number(script, height, size);
}

static void put_output(struct buffer *out, uint64_t value, const uint8_t *script, size_t size)
{
    put_number(out, value, 8);
    put_count(out, size);
    buffer_append(out, script, size);
}

/* The siblings on the way up from the first leaf. Returns how many. */
static size_t first_leaf_path(const struct u256 *leaves, size_t count, struct u256 *path)
{
    struct u256 *level = memcpy(NEW(struct u256, count), leaves, count * sizeof *leaves);
    size_t depth = 0;
    for (; count > 1; count = (count + 1) / 2) {
        path[depth++] = level[1];
        for (size_t i = 2; i < count; i += 2) {
            struct u256 node = level[i];
            merkle_join(&node, &level[i + 1 < count ? i + 1 : i]);
            level[i / 2] = node;
        }
    }
    free(level);
    return depth;
}

/* BIP 141. The coinbase's leaf is zero, and so is the reserved value that is its witness. */
static struct u256 witness_commitment(const struct template *template)
{
    struct u256 path[DEPTH_MAX], commitment = {0};
    size_t depth = first_leaf_path(template->wtxids, template->leaf_count, path);
    for (size_t i = 0; i < depth; i++)
        merkle_join(&commitment, &path[i]);
    merkle_join(&commitment, &(struct u256){0});
    return commitment;
}

static void put_witness_commitment(struct buffer *out, const struct template *template)
{
    struct u256 commitment =
        template->has_commitment ? template->commitment : witness_commitment(template);
    uint8_t script[6 + sizeof commitment] = {0x6a, 0x24, 0xaa, 0x21, 0xa9, 0xed};
    memcpy(script + 6, commitment.byte, sizeof commitment);
    put_output(out, 0, script, sizeof script);
}

/* Without its witness, as its id is computed. The sequence and lock time are as BIP 54 asks. */
static void make_coinbase(struct mold *mold, const struct template *template,
                          const struct payout *payout)
{
    struct buffer script = {0}, out = {0};
    put_height(&script, template->height);
    if (template->aux_size > 0) {
        put_number(&script, template->aux_size, 1);
        buffer_append(&script, template->aux, template->aux_size);
    }
    put_number(&script, EXTRANONCE_SIZE, 1);
    put_number(&script, 0, EXTRANONCE_SIZE);

    put_number(&out, 1, 4); /* version */
    put_count(&out, 1);     /* one input, which spends nothing */
    buffer_append(&out, &(struct u256){0}, sizeof(struct u256));
    put_number(&out, 0xffffffff, 4);
    put_count(&out, script.size);
    buffer_append(&out, script.data, script.size);
    mold->extranonce_offset = out.size - EXTRANONCE_SIZE;
    put_number(&out, 0xfffffffe, 4); /* sequence */
    put_count(&out, template->segwit ? 2 : 1);
    put_output(&out, template->reward, payout->script, payout->script_size);
    if (template->segwit)
        put_witness_commitment(&out, template);
    put_number(&out, template->height - 1, 4); /* lock time */

    mold->coinbase = (uint8_t *)out.data;
    mold->coinbase_size = out.size;
    buffer_free(&script);
}

struct mold block_mold(const struct template *template, const struct payout *payout)
{
    struct mold mold = {.extranonce_size = EXTRANONCE_SIZE, .branch = NEW(struct u256, DEPTH_MAX)};
    store_le32(mold.header, template->version);
    memcpy(mold.header + PARENT_OFFSET, template->parent.byte, sizeof template->parent);
    store_le32(mold.header + BITCOIN_TIME_OFFSET, template->time);
    store_le32(mold.header + BITCOIN_BITS_OFFSET, template->bits);
    mold.branch_count = first_leaf_path(template->txids, template->leaf_count, mold.branch);
    make_coinbase(&mold, template, payout);
    return mold;
}

char *block_hex(const struct template *template, const struct mold *mold, uint64_t extranonce,
                const uint8_t *header)
{
    enum { VERSION_SIZE = 4, LOCK_TIME_SIZE = 4 };
    static const uint8_t marker[] = {0, 1}, witness[2 + 32] = {1, 32};
    const uint8_t *coinbase = mold->coinbase;
    size_t rest_at = mold->extranonce_offset + EXTRANONCE_SIZE;
    size_t lock_time_at = mold->coinbase_size - LOCK_TIME_SIZE;

    struct buffer front = {0};
    buffer_append(&front, header, BITCOIN_HEADER_SIZE);
    put_count(&front, template->leaf_count);
    buffer_append(&front, coinbase, VERSION_SIZE);
    if (template->segwit)
        buffer_append(&front, marker, sizeof marker);
    buffer_append(&front, coinbase + VERSION_SIZE, mold->extranonce_offset - VERSION_SIZE);
    put_number(&front, extranonce, EXTRANONCE_SIZE);
    buffer_append(&front, coinbase + rest_at, lock_time_at - rest_at);
    if (template->segwit)
        buffer_append(&front, witness, sizeof witness);
    buffer_append(&front, coinbase + lock_time_at, LOCK_TIME_SIZE);

    char *hex = NEW(char, 2 * front.size + template->transactions.size + 1);
    hex_encode(hex, (const uint8_t *)front.data, front.size);
    if (template->transactions.size > 0)
        memcpy(hex + 2 * front.size, template->transactions.data, template->transactions.size);
    buffer_free(&front);
    return hex;
}
