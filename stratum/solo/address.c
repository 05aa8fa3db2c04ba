#include "stratum/solo/address.h"

#include <ctype.h>
#include <string.h>

#include "algos/blake256.h"
#include "algos/sha256.h"

static bool decode_base58(const char *text, struct address *address)
{
    static const char digits[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    enum { PAYLOAD_SIZE = 1 + KEY_HASH_SIZE, CHECKSUM_SIZE = 4 };
    uint8_t bytes[PAYLOAD_SIZE + CHECKSUM_SIZE] = {0};
    for (const char *at = text; *at; at++) {
        const char *digit = strchr(digits, *at);
        if (!digit)
            return false;
        unsigned carry = digit - digits;
        for (size_t i = sizeof bytes; i-- > 0; carry >>= 8) {
            carry += 58U * bytes[i];
            bytes[i] = (uint8_t)carry;
        }
        if (carry != 0)
            return false;
    }
    /* Each leading zero byte is written as a "1". */
    size_t zeros = 0;
    while (zeros < sizeof bytes && bytes[zeros] == 0)
        zeros++;
    if (zeros != strspn(text, "1"))
        return false;

    uint8_t bitcoin[32], blakecoin[32];
    sha256d(bytes, PAYLOAD_SIZE, bitcoin);
    blake256(bytes, PAYLOAD_SIZE, 8, blakecoin);
    bool is_bitcoin = memcmp(bytes + PAYLOAD_SIZE, bitcoin, CHECKSUM_SIZE) == 0;
    *address = (struct address){.encoding = is_bitcoin ? BASE58_SHA256D : BASE58_BLAKE,
                                .version = bytes[0],
                                .program_size = KEY_HASH_SIZE};
    memcpy(address->program, bytes + 1, KEY_HASH_SIZE);
    return is_bitcoin || memcmp(bytes + PAYLOAD_SIZE, blakecoin, CHECKSUM_SIZE) == 0;
}

static uint32_t checksum_step(uint32_t sum, unsigned group)
{
    static const uint32_t generator[] = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                         0x2a1462b3};
    uint32_t next = (sum & 0x1ffffff) << 5 ^ group;
    for (int i = 0; i < 5; i++)
        if (sum >> (25 + i) & 1)
            next ^= generator[i];
    return next;
}

static uint32_t checksum(const char *prefix, const uint8_t *groups, size_t count)
{
    uint32_t sum = 1;
    for (const char *at = prefix; *at; at++)
        sum = checksum_step(sum, *at >> 5);
    sum = checksum_step(sum, 0);
    for (const char *at = prefix; *at; at++)
        sum = checksum_step(sum, *at & 31);
    for (size_t i = 0; i < count; i++)
        sum = checksum_step(sum, groups[i]);
    return sum;
}

/* Groups of five bits to bytes. What is left over must be less than a group, and zero. */
static bool pack_program(const uint8_t *groups, size_t count, struct address *address)
{
    unsigned pending = 0, bits = 0;
    if (count * 5 / 8 > PROGRAM_MAX)
        return false;
    for (size_t i = 0; i < count; i++) {
        pending = pending << 5 | groups[i];
        bits += 5;
        if (bits >= 8) {
            bits -= 8;
            address->program[address->program_size++] = (uint8_t)(pending >> bits);
            pending &= (1U << bits) - 1;
        }
    }
    return bits < 5 && pending == 0;
}

static bool decode_bech32(const char *text, struct address *address)
{
    static const char digits[] = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
    enum { CHECKSUM_GROUPS = 6, BECH32_SUM = 1, BECH32M_SUM = 0x2bc830a3, VERSION_MAX = 16 };
    *address = (struct address){.encoding = BECH32};
    const char *separator = strrchr(text, '1');
    if (!separator || separator == text)
        return false;

    uint8_t groups[ADDRESS_MAX];
    size_t count = 0;
    bool has_lower = false, has_upper = false;
    for (const char *at = text; *at; at++) {
        if (*at <= ' ' || *at > '~')
            return false;
        has_lower |= islower(*at) != 0;
        has_upper |= isupper(*at) != 0;
        const char *digit = strchr(digits, tolower(*at));
        if (at < separator)
            address->prefix[at - text] = (char)tolower(*at);
        else if (at > separator && !digit)
            return false;
        else if (at > separator)
            groups[count++] = (uint8_t)(digit - digits);
    }
    if ((has_lower && has_upper) || count <= CHECKSUM_GROUPS)
        return false;

    address->version = groups[0];
    uint32_t expected = address->version == 0 ? BECH32_SUM : BECH32M_SUM;
    if (checksum(address->prefix, groups, count) != expected ||
        !pack_program(groups + 1, count - 1 - CHECKSUM_GROUPS, address))
        return false;
    if (address->version == 0)
        return address->program_size == KEY_HASH_SIZE || address->program_size == 32;
    return address->version <= VERSION_MAX && address->program_size >= 2;
}

bool address_decode(const char *text, struct address *address, struct error *error)
{
    if (strlen(text) <= ADDRESS_MAX &&
        (decode_bech32(text, address) || decode_base58(text, address)))
        return true;
    return fail(error, "it is not a base58, bech32 or bech32m address with a correct checksum; "
                       "look for a typing mistake");
}
