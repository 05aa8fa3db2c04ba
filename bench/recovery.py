#!/usr/bin/python3
"""How soon the miner starts, fails over and stops, and how much memory it takes, on the CPU."""

import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from measure import Score, Table, arguments_parser

from harness.miner import Miner
from harness.pool import Pool

EASY = 2**-16
RUNS = 5


@contextmanager
def mining(program: str) -> Iterator[tuple[Any, Any, Any]]:
    """A miner that has had a share accepted, its pool and its backup."""
    with Pool(difficulty=EASY) as pool, Pool(difficulty=EASY) as backup, \
            tempfile.TemporaryDirectory() as folder, \
            Miner(*pool.arguments, *backup.login, "--backend", "cpu", "--cpu-threads", 1,
                  folder=folder, program=program, defaults=False) as miner:
        pool.wait_for_shares()
        yield miner, pool, backup


def first_share(miner: Any, pool: Any, backup: Any) -> float:
    return float(pool.shares[0].time - miner.started)


def resident_mib(miner: Any, pool: Any, backup: Any) -> float:
    pool.wait_for_shares(200)
    return float(miner.resident_bytes() / 2**20)


def after_kill(miner: Any, pool: Any, backup: Any) -> float:
    killed = time.monotonic()
    pool.stop()
    return float(backup.wait_for_shares()[0].time - killed)


def after_freeze(miner: Any, pool: Any, backup: Any) -> float:
    frozen = time.monotonic()
    pool.freeze()
    return float(backup.wait_for_shares()[0].time - frozen)


def stop_while_frozen(miner: Any, pool: Any, backup: Any) -> float:
    pool.freeze()
    time.sleep(0.5)
    signalled = time.monotonic()
    miner.stop(signal.SIGTERM)
    return time.monotonic() - signalled


FIGURES: list[tuple[str, Callable[[Any, Any, Any], float], float, str, int]] = [
    ("From the start to the first share", first_share, 0.3, "s", RUNS),
    ("Resident memory", resident_mib, 20, "MiB", 1),
    ("From a killed pool to a share at the backup", after_kill, 1, "s", RUNS),
    ("From a frozen pool to a share at the backup", after_freeze, 15, "s", 1),
    ("From SIGTERM to the exit, with a frozen pool", stop_while_frozen, 1, "s", RUNS),
]


def main() -> None:
    program, score = arguments_parser(__doc__).parse_args().program, Score()
    table = Table("Figure", "Worst", "Runs", "Target")
    for title, figure, target, unit, runs in FIGURES:
        worst = 0.0
        for _ in range(runs):
            with mining(program) as parties:
                worst = max(worst, figure(*parties))
        table.add(title, score.mark(f"{worst:.3g} {unit}", worst < target), runs,
                  f"{target} {unit}")
    score.exit()


if __name__ == "__main__":
    main()
