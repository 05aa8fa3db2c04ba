#!/usr/bin/python3
"""The SHA-1 searches, by the wall clock and through the real command."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time

from measure import Report, Score, Table, arguments_parser, output_of, rate_text
from rates import hashcat_rate

from harness.searches import COMMIT

NOTHING_FOUND = 6
STAMP_RUNS, STAMP_SECONDS = 21, 0.030


def search(options: argparse.Namespace, *arguments: str) -> tuple[Report, float]:
    """The closing report, and the seconds that the whole process took."""
    command = [options.program, "search", *arguments, "--json", "--time-limit",
               str(options.seconds), *(["--backend", options.backend] if options.backend else [])]
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        run = subprocess.run(command, input=COMMIT + b"m" * 10**6, capture_output=True, cwd=folder)
        seconds = time.monotonic() - began
    if run.returncode not in (0, NOTHING_FOUND):
        sys.exit(run.stderr.decode())
    return json.loads(run.stdout.splitlines()[-1]), seconds


def measure_rates(options: argparse.Namespace, score: Score) -> None:
    peer = options.hashcat and hashcat_rate(options.hashcat)
    table = Table("`search`", "Device", "Kernel", "Rate", "With start-up", "hashcat", "Ours / peer")
    for arguments, h100_target in [(["hashcash", "--bits", "64", "someone@example.org"], 75e9),
                                   (["git", "--prefix", "0123456789abcdef"], 75e9),
                                   (["deti"], 59.5e9)]:
        report, seconds = search(options, *arguments)
        rate, device = report["rate"], report["devices"][0]
        table.add(f"`{arguments[0]}`", device["name"], device["variant"],
                  score.mark(rate_text(rate), rate >= h100_target or "H100" not in device["name"]),
                  rate_text(report["hashes"] / seconds), rate_text(peer) if peer else "",
                  f"{rate / peer:.2f}" if peer else "")


def time_stamp(program: str) -> float:
    began = time.monotonic()
    output_of(program, "search", "hashcash", "--bits", 20, "someone@example.org")
    return time.monotonic() - began


def measure_stamps(options: argparse.Namespace, score: Score) -> None:
    times = [time_stamp(options.program) for _ in range(STAMP_RUNS)]
    median = statistics.median(times)
    Table("A 20-bit stamp, in all", "Median", "Longest").add(
        f"{STAMP_RUNS} runs", score.mark(f"{1e3 * median:.1f} ms", median < STAMP_SECONDS),
        f"{1e3 * max(times):.1f} ms")


def main() -> None:
    parser = arguments_parser(__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="for each rate")
    parser.add_argument("--backend", help="for the rates")
    parser.add_argument("--hashcat", metavar="PATH")
    options, score = parser.parse_args(), Score()
    measure_rates(options, score)
    measure_stamps(options, score)
    score.exit()


if __name__ == "__main__":
    main()
