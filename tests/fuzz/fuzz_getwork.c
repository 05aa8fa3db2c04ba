/* A getwork reply, through to work and a submission that must read back as the same header. */
#include <assert.h>
#include <string.h>

#include "stratum/getwork/stock.h"
#include "stratum/rpc/reply.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void mine(const struct algo *algo, json_t *result)
{
    struct offer offer, again;
    struct error error;
    if (!offer_parse(algo, result, &offer, &error))
        return;
    /* A member stands in for the HTTP header. */
    struct lot lot = {.target = offer.terms.target,
                      .rolls_left = roll_seconds(member_text(result, "roll"))};
    memcpy(lot.header, offer.header, sizeof lot.header);
    struct stock stock;
    struct work first, second;
    stock_init(&stock, algo, 0);
    assert(stock_add(&stock, &lot) && stock_take(&stock, &first, 0));
    stock_add(&stock, &lot);
    if (stock_take(&stock, &second, 0))
        assert(memcmp(first.chain.header, second.chain.header, algo->header_size) != 0);
    stock_free(&stock);

    json_t *params = submission_params(algo, first.chain.header, &offer.terms);
    json_object_set(result, "data", json_array_get(params, 0));
    assert(offer_parse(algo, result, &again, &error));
    assert(memcmp(again.header, first.chain.header, algo->header_size) == 0);
    json_decref(params);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reply reply = reply_parse("getwork", 200, (const char *)data, size);
    mine(algo_find("blakecoin"), reply.result);
    mine(algo_find("decred"), reply.result);
    reply_free(&reply);
    return 0;
}
