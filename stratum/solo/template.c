#include "stratum/solo/template.h"

#include "stratum/chain.h"
#include "stratum/rpc/reply.h"
#include "util/memory.h"

const char *template_unknown_rule(const json_t *result)
{
    const json_t *rules = json_object_get(result, "rules");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *rule = json_string_value(json_array_get(rules, i));
        if (rule && rule[0] == '!' && strcmp(rule, "!segwit") != 0)
            return rule + 1;
    }
    return NULL;
}

static bool has_segwit(const json_t *rules)
{
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *rule = json_string_value(json_array_get(rules, i));
        if (rule && strcmp(rule + (rule[0] == '!'), "segwit") == 0)
            return true;
    }
    return false;
}

static bool bad_member(struct error *error, const char *key)
{
    return fail(error, "the template's %s is missing or malformed", key);
}

static bool read_header(const json_t *result, struct template *template, struct error *error)
{
    json_int_t version, time, height, reward;
    uint8_t bits[4];
    if (!member_number(result, "version", UINT32_MAX, &version))
        return bad_member(error, "version");
    if (!member_number(result, "curtime", UINT32_MAX, &time))
        return bad_member(error, "curtime");
    if (!member_number(result, "height", INT32_MAX, &height) || height == 0)
        return bad_member(error, "height");
    if (!member_number(result, "coinbasevalue", INT64_MAX, &reward))
        return bad_member(error, "coinbasevalue");
    if (!hash_from_text(&template->parent, member_text(result, "previousblockhash")))
        return bad_member(error, "previousblockhash");
    if (!hex_decode(bits, sizeof bits, member_text(result, "bits")) ||
        !target_from_bits(load_be32(bits), &template->target))
        return bad_member(error, "bits");
    template->version = (uint32_t)version;
    template->time = (uint32_t)time;
    template->height = (uint32_t)height;
    template->reward = (uint64_t)reward;
    template->bits = load_be32(bits);
    return true;
}

static bool read_aux(json_t *aux, struct template *template)
{
    for (void *at = json_object_iter(aux); at; at = json_object_iter_next(aux, at)) {
        const json_t *hex = json_object_iter_value(at);
        size_t size = json_string_length(hex) / 2;
        if (size > COINBASE_AUX_MAX - template->aux_size ||
            !hex_decode(template->aux + template->aux_size, size, json_string_value(hex)))
            return false;
        template->aux_size += size;
    }
    return true;
}

static bool read_transaction(const json_t *entry, struct template *template, size_t leaf)
{
    /* Before segwit there was no "txid", and "hash" meant that. */
    const char *txid = member_text(entry, "txid"), *hash = member_text(entry, "hash");
    const json_t *data = json_object_get(entry, "data");
    size_t digits = json_string_length(data);
    if (digits == 0 || digits % 2 != 0 ||
        strspn(json_string_value(data), "0123456789abcdefABCDEF") != digits)
        return false;
    buffer_append(&template->transactions, json_string_value(data), digits);
    return hash_from_text(&template->txids[leaf], txid ? txid : hash) &&
           hash_from_text(&template->wtxids[leaf], hash || template->segwit ? hash : txid);
}

static bool read_commitment(const char *script, struct u256 *commitment)
{
    static const char start[] = "6a24aa21a9ed";
    size_t prefix = strlen(start);
    return script && strncmp(script, start, prefix) == 0 &&
           hex_decode(commitment->byte, sizeof *commitment, script + prefix);
}

static char *copy_member(const json_t *result, const char *key)
{
    const char *text = member_text(result, key);
    return text ? must(strdup(text)) : NULL;
}

bool template_parse(const json_t *result, struct template *template, struct error *error)
{
    *template = (struct template){
        .segwit = has_segwit(json_object_get(result, "rules")),
        .long_poll_id = copy_member(result, "longpollid"),
        .work_id = copy_member(result, "workid"),
    };
    template->has_commitment =
        read_commitment(member_text(result, "default_witness_commitment"), &template->commitment);
    if (!read_header(result, template, error))
        return false;
    if (!read_aux(json_object_get(result, "coinbaseaux"), template))
        return fail(error, "the template's coinbaseaux is not hex of at most %d bytes",
                    COINBASE_AUX_MAX);

    const json_t *entries = json_object_get(result, "transactions");
    if (!json_is_array(entries))
        return bad_member(error, "transactions");
    if (json_array_size(entries) > TRANSACTIONS_MAX)
        return fail(error, "the template has more than %d transactions", TRANSACTIONS_MAX);
    template->leaf_count = 1 + json_array_size(entries);
    template->txids = NEW(struct u256, template->leaf_count);
    template->wtxids = NEW(struct u256, template->leaf_count);
    for (size_t leaf = 1; leaf < template->leaf_count; leaf++)
        if (!read_transaction(json_array_get(entries, leaf - 1), template, leaf))
            return fail(error, "the template's transaction %zu is malformed", leaf);
    return true;
}

void template_free(struct template *template)
{
    free(template->long_poll_id);
    free(template->work_id);
    free(template->txids);
    free(template->wtxids);
    buffer_free(&template->transactions);
    *template = (struct template){0};
}
