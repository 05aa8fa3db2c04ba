#!/usr/bin/python3
"""`midstate hash` beside OpenSSL and the link's own rate, and `check` beside the card's copy rate.

The targets for kernels are an H100's. `make bench-hash` builds the two yardsticks and runs it.
"""

import hashlib
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measure import Score, Table, arguments_parser, output_of, rate_text

RECORDS, NONCES, SIZE, REPEATS = 8_388_608, 33_554_432, 55, 3
SHA1_TARGET, BLAKE_TARGET, COPY_SHARE, OPENSSL_TIMES, CHECK_SECONDS = 32e9, 18.5e9, 0.8, 5, 10
SHA1 = ["hash", "-a", "sha1", "--size", str(SIZE), "--raw"]


class Files(NamedTuple):
    records: Path
    digests: Path
    expected: bytes


class Run(NamedTuple):
    seconds: float
    stats: str

    def rate(self, stage: str, amount: float) -> float:
        return amount / float(re.findall(rf"{stage} +([\d.]+) ms", self.stats)[0]) * 1e3


def run(command: list[str], source: Path | str, sink: Path | str) -> Run:
    with open(source, "rb") as stdin, open(sink, "wb") as stdout:
        start = time.monotonic()
        done = subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE,
                              text=True, check=True)
        return Run(time.monotonic() - start, done.stderr)


def hash_records(command: list[str], files: Files, repeats: int = REPEATS) -> list[Run]:
    runs = []
    for _ in range(repeats):
        runs.append(run(command, files.records, files.digests))
        if files.digests.read_bytes() != files.expected:
            raise SystemExit(f"{' '.join(command)} disagrees with hashlib")
    return runs


def on_the_cpu(program: str, openssl_loop: str, files: Files, score: Score) -> None:
    table = Table(f"{RECORDS:,} records, file to file", "Seconds", "Rate", "Times OpenSSL")
    slow = hash_records([openssl_loop], files, 1)[0].seconds
    table.add("A loop over OpenSSL's `SHA1()`", f"{slow:.2f}", rate_text(RECORDS / slow), 1)
    for name, threads in ("one thread", "1"), ("every core", "0"):
        runs = hash_records([program, *SHA1, "--backend", "cpu", "--cpu-threads", threads], files)
        seconds = statistics.median(each.seconds for each in runs)
        table.add(f"`hash`, {name}", f"{seconds:.2f}", rate_text(RECORDS / seconds),
                  score.mark(f"{slow / seconds:.1f}", slow / seconds >= OPENSSL_TIMES))


def median_rate(runs: list[Run], stage: str, amount: float) -> float:
    return statistics.median(each.rate(stage, amount) for each in runs)


def share_text(rate: float, best: float, score: Score) -> str:
    return score.mark(f"{rate / 1e9:.1f} of {best / 1e9:.1f} GB/s", rate >= COPY_SHARE * best)


def on_the_card(program: str, files: Files, link: list[float], score: Score) -> None:
    """The kernels' targets are for long launches; shorter ones lose to their overhead."""
    table = Table("On the card", "Batch", "Kernel", "Host to device", "Device to host", "In all")
    card = ["--backend", "cuda", "-d", "0", "--stats"]
    batches: list[list[str]] = [["--batch", str(RECORDS)], []]
    for batch in batches:
        name = f"{RECORDS:,}" if batch else "default"
        runs = hash_records([program, *SHA1, *card, *batch], files)
        rate = median_rate(runs, "kernel", RECORDS)
        table.add(f"SHA-1, {RECORDS:,} records", name,
                  score.mark(rate_text(rate), rate >= SHA1_TARGET or not batch),
                  share_text(median_rate(runs, "host to device", 56 * RECORDS), link[0], score),
                  share_text(median_rate(runs, "device to host", 20 * RECORDS), link[1], score),
                  rate_text(median_rate(runs, "In all", RECORDS)))

        count = 32 * RECORDS
        nonces = ["hash", "-a", "blake", "--raw", "--nonces", f"1:{count}", os.urandom(80).hex()]
        batch, name = (["--batch", str(NONCES)], f"{NONCES:,}") if batch else (batch, name)
        blake = run([program, *nonces, *card, *batch], os.devnull, os.devnull)
        rate = blake.rate("kernel", count)
        table.add(f"BLAKE-256, {count:,} nonces", name,
                  score.mark(rate_text(rate), rate >= BLAKE_TARGET or not batch), "",
                  share_text(blake.rate("device to host", 32 * count), link[1], score),
                  rate_text(blake.rate("In all", count)))


def check_the_card(program: str, copy_rate: float, score: Score) -> None:
    start = time.monotonic()
    output = output_of(program, "check", "--json", "--backend", "cuda", "-d", 0)
    seconds = time.monotonic() - start
    table = Table("`check`", "Kernels", "Rate")
    for line in map(json.loads, output.splitlines()):
        table.add(f"`{line['test']}`", f"{1e3 * line['kernel_seconds']:.3f} ms",
                  share_text(line["rate"], copy_rate, score) if line["test"] == "layouts"
                  else f"{line['rate'] / 1e9:.2f} G {line['unit']}")
    table.add("The whole run", score.mark(f"{seconds:.1f} s", seconds < CHECK_SECONDS), "")


def main() -> None:
    parser = arguments_parser(__doc__)
    parser.add_argument("--openssl-loop", required=True, help="bench/openssl_loop.c, built")
    parser.add_argument("--copy-rates", help="bench/copy_rates.c, built; without it, no GPU")
    arguments = parser.parse_args()
    score = Score()
    data = os.urandom(RECORDS * SIZE)
    expected = b"".join(hashlib.sha1(data[at:at + SIZE]).digest()
                        for at in range(0, len(data), SIZE))
    with tempfile.TemporaryDirectory() as folder:
        files = Files(Path(folder, "records"), Path(folder, "digests"), expected)
        files.records.write_bytes(data)
        on_the_cpu(arguments.program, arguments.openssl_loop, files, score)
        copies = subprocess.run([arguments.copy_rates or "false"], stdout=subprocess.PIPE)
        if copies.returncode == 0:
            rates = [float(word) for word in copies.stdout.split()]
            on_the_card(arguments.program, files, rates, score)
            check_the_card(arguments.program, rates[2], score)
        else:
            print("\nThere is no CUDA device, so the rest is skipped.")
    score.exit()


if __name__ == "__main__":
    main()
