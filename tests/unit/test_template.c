/* Templates, and the blocks that are built on them. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "stratum/chain.h"
#include "stratum/solo/block.h"

/* Bitcoin's block 100000, but for its transactions' data. */
static json_t *example(void)
{
    return json_pack(
        "{si ss si ss si sI s[{ss ss}{ss ss}{ss ss}]}", "version", 1, "previousblockhash",
        "000000000002d01c1fccc21636b607dfd930d31d01c3a62104612a1719011250", "curtime", 1293623863,
        "bits", "1b04864c", "height", 100000, "coinbasevalue", (json_int_t)5000000000,
        "transactions", "data", "aa", "hash",
        "fff2525b8931402dd09222c50775608f75787bd2b87e56995a7bdd30f79702c4", "data", "bb", "hash",
        "6359f0868171b1d194cbee1af2f16ea598ae8fad666d9b012c8ed2b79a236ec4", "data", "cc", "hash",
        "e9a66845e05d5abc0ad04ec80f774a7e585c6e8db975962d069a522137b80c1d");
}

/* Parses the example with one member replaced, or removed if `json` is NULL. */
static bool parse_with(const char *key, const char *json, struct template *template,
                       struct error *error)
{
    json_t *result = example();
    json_object_del(result, key);
    if (json)
        assert_int_equal(json_object_set_new(result, key, json_loads(json, JSON_DECODE_ANY, NULL)),
                         0);
    bool parsed = template_parse(result, template, error);
    json_decref(result);
    return parsed;
}

static void the_real_coinbase_makes_the_real_block(void **state)
{
    (void)state;
    struct template template;
    struct u256 node, hash;
    assert_true(parse_with("rules", "[]", &template, &(struct error){0}));
    struct mold mold = block_mold(&template, &(struct payout){0});
    assert_true(
        hash_from_text(&node, "8c14f0db3df150123e6f3dbbf30f8b955a8249b62ac1d1ff16284aefa3d06d87"));
    for (size_t i = 0; i < mold.branch_count; i++)
        merkle_join(&node, &mold.branch[i]);
    memcpy(mold.header + ROOT_OFFSET, node.byte, sizeof node);
    store_le32(mold.header + 76, 274148111);
    algo_find("sha256d")->hash(mold.header, &hash);
    assert_string_equal(hash_text(hash.byte).text,
                        "000000000003ba27aa200b1cecaad478d2b00432346c3f1f3986da1afd33e506");
    mold_free(&mold);
    template_free(&template);
}

static void heights_are_pushed_as_nodes_expect(void **state)
{
    (void)state;
    enum { SCRIPT_AT = BITCOIN_HEADER_SIZE + 1 + 42 };
    static const char *const cases[][2] = {
        {"1", "51"},
        {"16", "60"},
        {"17", "0111"},
        {"127", "017f"},
        {"128", "028000"},
        {"256", "020001"},
        {"25096", "020862"},
        {"32768", "03008000"},
        {"8388608", "0400008000"},
        {"2147483647", "04ffffff7f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct template template;
        assert_true(parse_with("height", cases[i][0], &template, &(struct error){0}));
        struct mold mold = block_mold(&template, &(struct payout){0});
        char *hex = block_hex(&template, &mold, 0, mold.header);
        assert_memory_equal(hex + 2 * SCRIPT_AT, cases[i][1], strlen(cases[i][1]));
        assert_string_equal(hex + strlen(hex) - 6, "aabbcc");
        free(hex);
        mold_free(&mold);
        template_free(&template);
    }
}

static void a_bad_member_is_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"version", "4294967296", "version"},
        {"curtime", "\"now\"", "curtime"},
        {"height", "0", "height"},
        {"height", "2147483648", "height"},
        {"coinbasevalue", NULL, "coinbasevalue"},
        {"coinbasevalue", "-1", "coinbasevalue"},
        {"previousblockhash", "\"00\"", "previousblockhash"},
        {"bits", "\"00000000\"", "bits"},
        {"coinbaseaux", "{\"flags\":\"abc\"}", "coinbaseaux"},
        {"transactions", NULL, "transactions"},
        {"transactions", "[null]", "transaction 1"},
        {"transactions", "[{\"data\":\"00\"}]", "transaction 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct template template;
        struct error error;
        assert_false(parse_with(cases[i][0], cases[i][1], &template, &error));
        assert_non_null(strstr(error.text, cases[i][2]));
        template_free(&template);
    }
}

static void only_a_required_rule_is_unknown(void **state)
{
    (void)state;
    json_t *optional = json_pack("{s[sss]}", "rules", "csv", "!segwit", "novel");
    json_t *required = json_pack("{s[ss]}", "rules", "!segwit", "!novel");
    assert_null(template_unknown_rule(optional));
    assert_string_equal(template_unknown_rule(required), "novel");
    json_decref(optional);
    json_decref(required);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_coinbase_makes_the_real_block),
        cmocka_unit_test(heights_are_pushed_as_nodes_expect),
        cmocka_unit_test(a_bad_member_is_named),
        cmocka_unit_test(only_a_required_rule_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
