"""A reader of the log that stops reading, as a terminal does after Ctrl-S, stops nothing else."""

import os
import re
import time

import pytest

from harness.miner import PROGRAM, with_defaults
from harness.process import PATIENCE


@pytest.fixture
def mining_into_a_full_pipe(miner, pool, tmp_path):
    """The miner, and the pipe that it has filled."""
    os.mkfifo(tmp_path / "log")
    mining = miner("-c", 'exec "$0" "$@" >log', PROGRAM, *with_defaults(pool.arguments),
                   program="/bin/sh", defaults=False)
    with open(tmp_path / "log") as pipe:
        for _ in range(500):
            pool.session.call("client.show_message", "x" * 4000)
        pool.wait_for_shares(3, job=pool.new_job())
        yield mining, pipe


@pytest.mark.sanitized
def test_the_gap_is_owned_up_to_once_the_reader_is_back(mining_into_a_full_pipe):
    _, pipe = mining_into_a_full_pipe
    deadline = time.monotonic() + PATIENCE
    for line in pipe:
        assert re.match(r"\[[-\d :]{19}\] ", line) and time.monotonic() < deadline
        if re.search(r"\d+ lines were dropped", line):
            break
    assert any("yes!" in line for line in pipe)


def test_a_signal_still_ends_it(mining_into_a_full_pipe):
    mining, _ = mining_into_a_full_pipe
    assert mining.stop(timeout=5) == 0
