#include "stratum/getwork/offer.h"

#include <string.h>
#include <strings.h>

#include "stratum/chain.h"
#include "stratum/rpc/reply.h"
#include "util/bytes.h"
#include "util/hex.h"
#include "util/memory.h"

enum { ROLL_SECONDS_DEFAULT = 60 };

/* The header, padded to whole blocks of its hash. */
static size_t data_size(const struct algo *algo)
{
    return (algo->header_size / 64 + 1) * 64;
}

static void swap_unless_decred(const struct algo *algo, uint8_t *header)
{
    if (algo->family != FAMILY_DECRED)
        swap_words(header, algo->header_size);
}

bool offer_parse(const struct algo *algo, const json_t *result, struct offer *offer,
                 struct error *error)
{
    *offer = (struct offer){.submit_old = json_is_true(json_object_get(result, "submitold"))};
    uint8_t data[DATA_MAX];
    size_t size = data_size(algo);
    if (!hex_decode(data, size, member_text(result, "data")))
        return fail(error, "the work's data is not the %zu bytes of hex that %s has: check -a",
                    size, algo->name);
    memcpy(offer->header, data, algo->header_size);
    memcpy(offer->terms.padding, data + algo->header_size, size - algo->header_size);
    swap_unless_decred(algo, offer->header);
    offer->parent = header_parent(offer->header);

    struct u256 *target = &offer->terms.target;
    if (!hex_decode(target->byte, sizeof *target, member_text(result, "target")) ||
        meets_target(target, &(struct u256){0}))
        return fail(error, "the work's target is not 32 bytes of hex above zero");
    /* A pool's shares are good even if its bits make no sense; none is then called a block. */
    if (!target_from_bits(load_le32(offer->header + algo->bits_offset), &offer->network_target))
        offer->network_target = (struct u256){0};

    json_int_t height;
    if (algo->family == FAMILY_DECRED) {
        if (offer->terms.padding[0] != 0)
            return fail(error, "this Decred chain still uses BLAKE-256, not BLAKE3: let the node "
                               "sync, or upgrade it");
        offer->height = load_le32(offer->header + DECRED_HEIGHT_OFFSET);
    } else if (member_number(result, "height", UINT32_MAX, &height)) {
        offer->height = (uint32_t)height;
    }
    return true;
}

bool offer_is_solo(const struct offer *offer)
{
    return meets_target(&offer->terms.target, &offer->network_target);
}

unsigned roll_seconds(const char *header)
{
    static const char expire[] = "expire=";
    if (!header || strcasecmp(header, "N") == 0)
        return 0;
    if (strncasecmp(header, expire, strlen(expire)) != 0)
        return ROLL_SECONDS_DEFAULT;
    long seconds = strtol(header + strlen(expire), NULL, 10);
    return seconds < 0 ? 0 : seconds > ROLL_SECONDS_MAX ? ROLL_SECONDS_MAX : (unsigned)seconds;
}

json_t *submission_params(const struct algo *algo, const uint8_t *header, const struct terms *terms)
{
    uint8_t data[DATA_MAX];
    char hex[2 * DATA_MAX + 1];
    memcpy(data, header, algo->header_size);
    swap_unless_decred(algo, data);
    memcpy(data + algo->header_size, terms->padding, data_size(algo) - algo->header_size);
    return must(json_pack("[s]", hex_encode(hex, data, data_size(algo))));
}
