"""What the benchmarks share: running programs, printing tables, and keeping score of targets."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

# For the tests' pools and nodes.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))

Report = dict[str, Any]


def arguments_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", type=lambda path: str(Path(path).resolve()),
                        help="the path of midstate")
    return parser


def output_of(*command: object) -> str:
    """Its stdout. If it fails, so does the benchmark, with what it said."""
    words = [str(word) for word in command]
    run = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if run.returncode != 0:
        sys.exit(f"{' '.join(words)} ended with status {run.returncode}:\n{run.stderr}")
    return run.stdout


def benchmark(program: str, algo: str, seconds: float, *options: object) -> Report:
    report: Report = json.loads(output_of(program, "-a", algo, "--benchmark", "--json", "-b", 0,
                                          "--time-limit", seconds, *options))
    return report


def rate_text(rate: float) -> str:
    return f"{rate / 1e9:.2f} GH/s" if rate >= 1e9 else f"{rate / 1e6:.1f} MH/s"


class Table:
    """Markdown, a row at a time, so that a long run shows its progress."""

    def __init__(self, *headings: str) -> None:
        print()
        self.add(*headings)
        self.add(*["---"] * len(headings))

    def add(self, *cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)


class Score:
    """Marks the figures that miss their targets, and gives the exit status."""

    def __init__(self) -> None:
        self.misses = 0

    def mark(self, text: str, is_met: bool) -> str:
        self.misses += not is_met
        return text if is_met else f"{text} **missed**"

    def exit(self) -> None:
        sys.exit(f"\n{self.misses} missed." if self.misses else 0)


def run_parts(parser: argparse.ArgumentParser,
              parts: Mapping[str, Callable[[argparse.Namespace, Score], None]]) -> None:
    """Runs them all, or those that --only names, and exits with their score."""
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    options, score = parser.parse_args(), Score()
    for part in options.only:
        parts[part](options, score)
    score.exit()
