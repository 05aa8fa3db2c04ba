"""getblocktemplate against a mock that checks every block, and that can go wrong."""

import os
from pathlib import Path

import pytest
from harness.hashes import BITCOIN_FAMILY
from harness.process import wait_until
from harness.rpc_server import hang_up
from harness.template_node import ADDRESS, SCRIPT, TemplateNode

HARD = 0x17034219


@pytest.fixture
def make_node(make_pool):
    return lambda *arguments, **options: make_pool(*arguments, kind=TemplateNode, **options)


@pytest.fixture
def node(make_node):
    return make_node()


@pytest.fixture
def saved(tmp_path):
    return lambda: sorted((tmp_path / "state/midstate/blocks").iterdir())


def calls(node, method):
    return [each for each in node.requests[:] if each.method == method]


def end_at(node, height):
    """From this height on, no block can be found."""
    def submit(request):
        with node.lock:
            verdict = node.submitblock(request)
            if max(node.chain) >= height:
                node.extra["bits"] = f"{HARD:08x}"
            return verdict

    node.handlers["submitblock"] = submit


@pytest.mark.parametrize("algo", BITCOIN_FAMILY)
def test_blocks_pay_our_address(miner, make_node, saved, algo):
    node = make_node(algo, transactions=4)
    end_at(node, 20)
    running = miner.on(node)
    running.wait_for("solved: 20")
    assert running.counts().accepted == len(node.submissions) == 20
    assert f"rewards go to {ADDRESS} (P2WPKH, script {SCRIPT})" in running.output
    assert not saved()


@pytest.mark.sanitized
@pytest.mark.parametrize("height, transactions",
                         [(127, 1), (255, 252), (32767, 2), (8388607, 10000)])
def test_heights_and_counts_at_the_edges_of_their_encodings(miner, make_node, height, transactions):
    node = make_node(height=height, transactions=transactions)
    miner.on(node)
    node.wait_for_accepted(2)


def test_an_old_node_without_segwit_or_long_polling(miner, make_node):
    node = make_node("blakecoin", transactions=2, segwit=False, long_poll=False)
    node.address = "BjUDfqowhrCzmNQfQLHHB6S2FFccGTA1ur"
    node.scripts = {node.address: "76a914ac040b6a9f982a4a2cd8c81ccd6799237c57e5ea88ac"}
    node.handlers["validateaddress"] = lambda request: {"isvalid": True}
    miner.on(node)
    node.wait_for_accepted(3)


@pytest.mark.parametrize("long_poll", [True, False])
def test_another_miners_block_ends_the_template(miner, make_node, long_poll):
    node = make_node(bits=HARD, long_poll=long_poll)
    miner.on(node)
    wait_until(lambda: len(calls(node, "getblocktemplate")) >= 2)
    with node.lock:
        node.bits = 0x1F00FFFF
        node.new_block()
    node.wait_for_accepted(1, timeout=15)  # sooner than the heartbeat


def test_the_work_id_goes_back(miner, node):
    node.extra["workid"] = "ours"
    miner.on(node)
    node.wait_for_accepted(1)
    assert calls(node, "submitblock")[0].params[1] == {"workid": "ours"}


def test_a_block_that_loses_the_race_is_not_counted(miner, node):
    def lose(request):
        with node.lock:
            node.extra["bits"] = f"{HARD:08x}"
            node.new_block()
        return node.submitblock(request)

    node.handlers["submitblock"] = lose
    running = miner.on(node)
    running.wait_for("another block reached that height first")
    assert running.counts().accepted == 0


@pytest.mark.sanitized
def test_a_block_is_on_disk_first_and_waits_for_the_node(miner, node, saved):
    on_disk = []

    def go_away(request):
        on_disk.extend(path.read_text() for path in saved())
        node.stop()
        hang_up(request)

    node.handlers["submitblock"] = go_away
    running = miner.on(node)
    running.wait_for("by hand")
    running.wait_for("cannot connect")
    block = calls(node, "submitblock")[0].params[0]
    assert on_disk == [block + "\n"]

    end_at(node, 1)
    node.start()
    running.wait_for("solved: 1")
    assert [each.header.hex() for each in node.submissions] == [block[:160]]
    wait_until(lambda: not saved())


def test_a_block_whose_reply_is_lost_counts_once(miner, node):
    end_at(node, 1)
    submit = node.handlers["submitblock"]
    node.handlers["submitblock"] = lambda request: submit(request) or hang_up(request)
    running = miner.on(node)
    running.wait_for("solved: 1")
    assert running.counts().accepted == 1


def test_an_undelivered_block_is_explained_and_sent_by_the_next_run(miner, node, saved):
    node.handlers["submitblock"] = node.never_answer
    running = miner.on(node)
    block = wait_until(lambda: calls(node, "submitblock"))[0].params[0]
    assert running.counts().unanswered == 1
    path = running.wait_for("bitcoin-cli -stdin submitblock < '(.*)'")[1]
    assert Path(path).read_text() == block + "\n"

    end_at(node, 1)
    miner.on(node).wait_for("saved block 1: accepted")
    assert [each.header.hex() for each in node.submissions] == [block[:160]]
    wait_until(lambda: not saved())


def test_a_rejected_block_is_kept_and_its_parent_mined_again(miner, node, saved):
    def refuse_once(request):
        end_at(node, 1)
        return "bad-blk-sigops"

    node.handlers["submitblock"] = refuse_once
    running = miner.on(node)
    running.wait_for("solved: 1")
    assert running.counts().rejected == 1
    assert "bad-blk-sigops" in running.output
    assert [path.suffix for path in saved()] == [".rejected"]


def test_a_block_that_cannot_be_saved_is_still_sent(miner, node, tmp_path):
    def take_the_folder_away(request):
        if (tmp_path / "blocks").exists():
            os.rmdir(tmp_path / "blocks")
        return node.getblocktemplate(request)

    node.handlers["getblocktemplate"] = take_the_folder_away
    running = miner.on(node, "--block-dir", tmp_path / "blocks")
    running.wait_for("solved: 1")
    assert "is not on disk" in running.output


def refusal(miner, node, *flags):
    """What it says as it gives up, unasked and before any block."""
    ended = miner.run(*node.arguments, *flags)
    assert ended.status != 0
    assert not calls(node, "submitblock") and not calls(node, "getwork")
    return ended.output


def test_a_folder_that_cannot_be_written_stops_it_first(miner, node, tmp_path):
    (tmp_path / "file").touch()
    assert "give --block-dir" in refusal(miner, node, "--block-dir", tmp_path / "file/blocks")
    assert not node.requests


@pytest.mark.parametrize("address, script, message", [
    (ADDRESS[:-1] + "5", SCRIPT, "typing mistake"),
    ("tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx", None, "not valid on its network"),
    ("BC1SW50QGDZ25J", "6002751e", "unknown type"),
    (ADDRESS, "0014" + "00" * 20, "not the one that the address spells"),
])
def test_a_doubtful_address_is_refused(miner, node, address, script, message):
    node.address, node.scripts = address, {address: script}
    assert message in refusal(miner, node)


def test_a_segwit_address_needs_segwit(miner, make_node):
    assert "segwit is not active" in refusal(miner, make_node(segwit=False))


def test_without_the_nodes_word_the_network_must_be_given(miner, node):
    del node.handlers["validateaddress"]
    assert "give --network" in refusal(miner, node)
    assert "another network" in refusal(miner, node, "--network", "testnet")
    miner.on(node, "--network", "mainnet")
    node.wait_for_accepted(1)


def test_an_unknown_rule_is_named(miner, node):
    node.extra["rules"] = ["csv", "!segwit", "!signet"]
    assert 'requires the rule "signet"' in refusal(miner, node)


def test_a_template_over_the_limit_is_refused(miner, node):
    node.extra["padding"] = "0" * (32 << 20)
    assert "over the limit of 32768 KiB" in refusal(miner, node, "--retries", 0)


@pytest.mark.slow
def test_a_node_that_sits_on_our_block_is_left_for_the_backup(miner, node, pool):
    node.handlers["submitblock"] = node.never_answer
    running = miner.on(node, *pool.login)
    running.wait_for("no template on top of our block within 12 s")
    pool.wait_for_shares(1)


def test_a_block_that_waits_for_its_node_does_not_use_up_the_shares_limit(miner, node, pool, saved):
    node.handlers["submitblock"] = lambda request: node.stop() or hang_up(request)
    running = miner.on(node, *pool.login, "--shares-limit", 3)
    assert running.wait() == 0
    assert (len(pool.accepted), running.counts().unanswered, len(saved())) == (3, 1, 1)


def test_it_never_falls_to_getwork(miner, node):
    del node.handlers["getblocktemplate"]
    assert "has no getblocktemplate" in refusal(miner, node)
