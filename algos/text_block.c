/* A text of one block ends in a serial, an index and its last byte. */
#include "algos/kernels/text_block.h"
#include "algos/text.h"
#include "util/bytes.h"

enum { SERIAL_AT = TEXT_LAST_BLOCK - TEXT_BLOCK_ENDING };

static void spell_index(const struct text *text, uint32_t index, uint8_t *tail)
{
    text_spell(tail + TEXT_INDEX_AT, 8, index, text->letters, 16);
}

static void prepare(const struct text *text, struct job *job)
{
    kernel_job contents = {.mask = text_mask(text)};
    uint8_t tail[TEXT_TAIL_MAX];
    memcpy(tail, text->tail, sizeof tail);
    spell_index(text, 0, tail);
    text_last_block(text, tail, contents.state, contents.block);
    contents.offset = contents.state[0] - load_be32(text->wanted.byte);
    for (int t = 0; t < TEXT_RUN_WORD; t++)
        sha1_round(contents.state, t, contents.block[t] + sha1_k(t), 0, 0, (struct mix){0});
    for (int row = 0; row < TEXT_STEP_BITS; row++) {
        text_flip_index(contents.flips[row], (2U << row) - 1);
        sha1_expand(contents.flips[row], 80);
    }
    JOB_FILL(job, KERNEL_text_block, contents);
}

const struct text_layout text_block = {
    .tail_size = TEXT_LAST_BLOCK,
    .serial_at = SERIAL_AT,
    .serial_size = TEXT_INDEX_AT - SERIAL_AT,
    .indexes = UINT64_C(1) << 32,
    .spell_index = spell_index,
    .prepare = prepare,
    .known = {.message = "This known answer fills one block:  @@@@@@@@@@INCGGIKE.",
              .letters = "@ABCDEFGHIJKLMNO",
              .digest_hex = "fd0b4b8d1035845a117603f12a1641d7bae07975",
              .index = 0x9e3779b5},
};
