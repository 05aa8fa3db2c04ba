/* getwork's messages, on real work, and the stock of headers, on a clock of our own. */
#include "tests/unit/unit.h"

#include <string.h>

#include "stratum/chain.h"
#include "stratum/getwork/stock.h"

/* A Blakecoin share of October 2013, from kramble's FPGA-Blakecoin-Miner. */
static const char blakecoin_data[] =
    "0000007057711b0d70d8682bd9eace78d4d1b42f82da7d934fac0db4001124d600000000cfb48fb35e8c6798"
    "b32e0f08f1dc3b6819faf768e1b23cc4226b944113334cc45255cc1f1c085340967d6c0e0000008000000000"
    "00000000000000000000000000000000000000000000000000000000000000000000000080020000";
static const char blakecoin_target[] =
    "0000000000000000000000000000000000000000000000000000ffff00000000";
/* Decred's mainnet block 794368. */
static const char decred_data[] =
    "0a000000f04e765c994d860e77afcd25ea4704965ed00974c6d893c20000000000000000609e379d61a43226"
    "fc875bf232c5406085109932a13e3d226e1f6d0362772abe5ff6678090180b3534830a6daae8b02ccec81c62"
    "8fca089907720ca15363838f01009f1e7b7d200705000b007d9f0000a6a5001b097f8c8205000000001f0c00"
    "cf7e00008af1ed64bd193281b6233e65040b01a0000000000000000000000000000000000000000000000000"
    "0a000000000000000000000000000000";
static const char decred_target[] =
    "000000000000000000000000000000000000000000000000a6a5000000000000";

static bool parse(const char *algo, const char *data, const char *target, struct offer *offer)
{
    json_t *result = json_pack("{ss ss}", "data", data, "target", target);
    bool parsed = offer_parse(algo_find(algo), result, offer, &(struct error){0});
    json_decref(result);
    return parsed;
}

static struct offer check_round_trip(const char *name, const char *data, const char *target,
                                     const char *hash_hex)
{
    const struct algo *algo = algo_find(name);
    struct offer offer;
    struct u256 hash;
    assert_true(parse(name, data, target, &offer));
    algo->hash(offer.header, &hash);
    assert_string_equal(hash_text(hash.byte).text, hash_hex);
    assert_true(meets_target(&hash, &offer.terms.target));

    json_t *params = submission_params(algo, offer.header, &offer.terms);
    assert_string_equal(json_string_value(json_array_get(params, 0)), data);
    json_decref(params);
    return offer;
}

static void a_real_blakecoin_share_goes_there_and_back(void **state)
{
    (void)state;
    struct offer offer =
        check_round_trip("blakecoin", blakecoin_data, blakecoin_target,
                         "00000000cff95f32b53b5eb3df5ab34d31663e3abd5d760848a7b306f2e1854d");
    assert_false(offer_is_solo(&offer));
}

static void a_real_decred_block_goes_there_and_back(void **state)
{
    (void)state;
    struct offer offer =
        check_round_trip("decred", decred_data, decred_target,
                         "0000000000008346f98ac94f4c031d1b8544dd14566fcef233d40fbe3be7d1cc");
    assert_true(offer_is_solo(&offer));
    assert_int_equal(offer.height, 794368);
}

static void work_of_another_kind_is_refused(void **state)
{
    (void)state;
    struct offer offer;
    assert_false(parse("decred", blakecoin_data, blakecoin_target, &offer));
    assert_false(parse("blakecoin", decred_data, decred_target, &offer));
    char old[sizeof decred_data];
    snprintf(old, sizeof old, "%.360s8000000100000000000005a0", decred_data);
    assert_false(parse("decred", old, decred_target, &offer));
}

static void rolling_is_as_the_header_says(void **state)
{
    (void)state;
    assert_int_equal(roll_seconds(NULL), 0);
    assert_int_equal(roll_seconds("N"), 0);
    assert_int_equal(roll_seconds("Y"), 60);
    assert_int_equal(roll_seconds("expire=120"), 120);
    assert_int_equal(roll_seconds("expire=-5"), 0);
    assert_int_equal(roll_seconds("expire=99999999999999999999"), ROLL_SECONDS_MAX);
}

static struct lot lot_of(uint32_t root, uint32_t time, unsigned rolls, double expires_at)
{
    struct lot lot = {
        .target = BITCOIN_DIFFICULTY_1, .rolls_left = rolls, .expires_at = expires_at};
    store_le32(lot.header + ROOT_OFFSET, root);
    store_le32(lot.header + algo_find("sha256d")->time_offset, time);
    return lot;
}

static bool add(struct stock *stock, uint32_t root, uint32_t time, unsigned rolls,
                double expires_at)
{
    struct lot lot = lot_of(root, time, rolls, expires_at);
    return stock_add(stock, &lot);
}

static size_t take_all(struct stock *stock)
{
    size_t count = 0;
    for (struct work work; stock_take(stock, &work, 0);)
        count++;
    return count;
}

static void no_header_is_handed_out_twice(void **state)
{
    (void)state;
    struct stock stock;
    stock_init(&stock, algo_find("sha256d"), 0);
    assert_true(add(&stock, 1, 100, 3, 60));
    assert_false(add(&stock, 1, 100, 3, 60));
    assert_int_equal(take_all(&stock), 4);
    stock_clear(&stock);
    assert_false(add(&stock, 1, 101, 0, 60));
    assert_true(add(&stock, 1, 102, 3, 60));
    assert_int_equal(take_all(&stock), 2);

    for (uint32_t root = 2; root < 2 + HEADERS_REMEMBERED; root++)
        assert_true(add(&stock, root, 100, 0, 60) && take_all(&stock) == 1);
    assert_false(add(&stock, 1, 105, 0, 60));
    stock_free(&stock);
}

static void the_first_root_is_searched_whole_from_a_random_nonce(void **state)
{
    (void)state;
    struct stock stock;
    struct work high, low;
    stock_init(&stock, algo_find("sha256d"), 1000);
    add(&stock, 1, 100, 1, 60);
    for (int second = 0; second < 2; second++) {
        assert_true(stock_take(&stock, &high, 0));
        assert_true(stock_take(&stock, &low, 0));
        assert_true(high.range.first == 1000 && high.range.count == EVERY_INDEX.count - 1000);
        assert_true(low.range.first == 0 && low.range.count == 1000);
    }
    add(&stock, 2, 100, 0, 60);
    assert_int_equal(take_all(&stock), 1);
    stock_free(&stock);
}

static void old_work_is_dropped_only_for_newer(void **state)
{
    (void)state;
    struct stock stock;
    stock_init(&stock, algo_find("sha256d"), 0);
    add(&stock, 1, 100, 0, 10);
    take_all(&stock);
    add(&stock, 2, 100, 0, 12);
    assert_false(stock_expire(&stock, 9));
    assert_false(stock_expire(&stock, 13));
    assert_int_equal(take_all(&stock), 0);
    add(&stock, 3, 100, 0, 23);
    assert_true(stock_expire(&stock, 13));
    assert_false(stock_expire(&stock, 13));
    stock_free(&stock);
}

struct run {
    unsigned idle_ticks, requests;
};

/* A minute in ticks of a millisecond, of a device with nothing in hand but the work it is on. */
static struct run simulate(unsigned ticks_a_work, unsigned reply_ticks)
{
    enum { TICKS = 60000, ARRIVALS = 1024 };
    struct stock stock;
    struct work work;
    struct run run = {0};
    unsigned arrivals[ARRIVALS] = {0}, in_flight = 0, busy_until = 0, root = 0;
    stock_init(&stock, algo_find("sha256d"), 0);
    for (unsigned tick = 0; tick < TICKS; tick++) {
        double now = tick / 1e3;
        for (; arrivals[tick % ARRIVALS] > 0; arrivals[tick % ARRIVALS]--, in_flight--)
            add(&stock, root++, 100, 0, now + 60);
        if (tick >= busy_until && stock_take(&stock, &work, now))
            busy_until = tick + ticks_a_work;
        run.idle_ticks += tick >= busy_until;
        for (; in_flight < stock_shortfall(&stock, reply_ticks / 1e3, now);
             in_flight++, run.requests++)
            arrivals[(tick + reply_ticks) % ARRIVALS]++;
    }
    stock_free(&stock);
    return run;
}

static void requests_follow_the_demand(void **state)
{
    (void)state;
    struct run gpu = simulate(85, 100), rig = simulate(12, 100), cpu = simulate(400000, 100);
    assert_in_range(gpu.idle_ticks, 100, 300);
    assert_in_range(gpu.requests, 700, 720);
    assert_in_range(rig.idle_ticks, 100, 1200);
    assert_in_range(cpu.requests, 1, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_blakecoin_share_goes_there_and_back),
        cmocka_unit_test(a_real_decred_block_goes_there_and_back),
        cmocka_unit_test(work_of_another_kind_is_refused),
        cmocka_unit_test(rolling_is_as_the_header_says),
        cmocka_unit_test(no_header_is_handed_out_twice),
        cmocka_unit_test(the_first_root_is_searched_whole_from_a_random_nonce),
        cmocka_unit_test(old_work_is_dropped_only_for_newer),
        cmocka_unit_test(requests_follow_the_demand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
