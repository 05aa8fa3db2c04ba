#include "stratum/solo/payout.h"

#include <string.h>

#include "stratum/rpc/reply.h"
#include "util/hex.h"

enum {
    OP_0 = 0x00,
    OP_1 = 0x51,
    OP_DUP = 0x76,
    OP_EQUAL = 0x87,
    OP_EQUALVERIFY = 0x88,
    OP_HASH160 = 0xa9,
    OP_CHECKSIG = 0xac,
};

static const struct chain {
    const char *algo, *prefix;
    enum network network;
    enum encoding base58;
    unsigned key_version, script_version;
} chains[] = {
    {"sha256d", "bc", NETWORK_MAIN, BASE58_SHA256D, 0, 5},
    {"sha256d", "tb", NETWORK_TEST, BASE58_SHA256D, 111, 196},
    {"sha256d", "bcrt", NETWORK_REGTEST, BASE58_SHA256D, 111, 196},
    {"blakecoin", "", NETWORK_MAIN, BASE58_BLAKE, 26, 7},
};

static bool belongs_to(const struct address *address, const struct chain *chain)
{
    if (address->encoding == BECH32)
        return strcmp(address->prefix, chain->prefix) == 0;
    return address->encoding == chain->base58 &&
           (address->version == chain->key_version || address->version == chain->script_version);
}

/* Prefers the chain of `network`, since test networks share their base58 versions. */
static const struct chain *find_chain(const struct address *address, const struct algo *algo,
                                      enum network network)
{
    const struct chain *found = NULL;
    for (const struct chain *chain = chains; chain < chains + COUNT_OF(chains); chain++)
        if (strcmp(chain->algo, algo->name) == 0 && belongs_to(address, chain) &&
            (!found || chain->network == network))
            found = chain;
    return found;
}

static struct payout pay_key_hash(const struct address *address)
{
    struct payout payout = {
        {OP_DUP, OP_HASH160, KEY_HASH_SIZE, [23] = OP_EQUALVERIFY, OP_CHECKSIG}, 25, "P2PKH"};
    memcpy(payout.script + 3, address->program, KEY_HASH_SIZE);
    return payout;
}

static struct payout pay_script_hash(const struct address *address)
{
    struct payout payout = {{OP_HASH160, KEY_HASH_SIZE, [22] = OP_EQUAL}, 23, "P2SH"};
    memcpy(payout.script + 2, address->program, KEY_HASH_SIZE);
    return payout;
}

static struct payout pay_witness(const struct address *address)
{
    size_t size = address->program_size;
    struct payout payout = {{OP_1, (uint8_t)size}, 2 + size, "P2TR"};
    if (address->version == 0) {
        payout.script[0] = OP_0;
        payout.type = size == KEY_HASH_SIZE ? "P2WPKH" : "P2WSH";
    }
    memcpy(payout.script + 2, address->program, size);
    return payout;
}

bool payout_needs_segwit(const struct payout *payout)
{
    return payout->script[0] == OP_0 || payout->script[0] == OP_1;
}

static bool has_script(const struct payout *payout, const char *hex)
{
    uint8_t script[sizeof payout->script];
    return hex_decode(script, payout->script_size, hex) &&
           memcmp(script, payout->script, payout->script_size) == 0;
}

bool payout_decide(const struct address *address, const json_t *verdict, const struct algo *algo,
                   enum network network, struct payout *payout, struct error *error)
{
    bool is_witness = address->encoding == BECH32;
    const struct chain *chain = find_chain(address, algo, network);
    if (is_witness && address->version > 0 && (address->version > 1 || address->program_size != 32))
        return fail(error,
                    "it is of an unknown type (witness version %u, %zu bytes), which anyone "
                    "could spend",
                    address->version, address->program_size);
    if (verdict && !json_is_true(json_object_get(verdict, "isvalid")))
        return fail(error, "the node says that it is not valid on its network; give an address "
                           "from a wallet on that network");
    if (chain && network != NETWORK_UNSPECIFIED && chain->network != network)
        return fail(error, "it is for another network than --network names");
    if (!verdict && (!chain || network == NETWORK_UNSPECIFIED))
        return fail(error,
                    "the node does not answer validateaddress, so its network cannot be "
                    "checked; allow that call%s",
                    chain ? ", or give --network" : "");

    const char *script = member_text(verdict, "scriptPubKey");
    if (is_witness)
        *payout = pay_witness(address);
    else if (!script && !chain)
        return fail(error,
                    "the node does not say which script pays it, and its version byte (%u) "
                    "is of an unknown type",
                    address->version);
    else if (script ? strncmp(script, "a9", 2) == 0 : address->version == chain->script_version)
        *payout = pay_script_hash(address);
    else
        *payout = pay_key_hash(address);

    return !script || has_script(payout, script) ||
           fail(error,
                "the node would pay it with the script %.100s, which is not the one that "
                "the address spells",
                script);
}
