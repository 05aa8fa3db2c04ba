#!/usr/bin/python3
"""The tuner's choice beside a sweep of every variant and launch length through --benchmark.

It exits 1 if the choice is over 1% short of the sweep's best. Other options go to midstate.
"""

import json

from measure import Score, Table, arguments_parser, benchmark, output_of, rate_text

LAUNCHES_MS = [2.5, 5, 10, 20, 40]
TARGET = 0.99


def main() -> None:
    parser = arguments_parser(__doc__)
    parser.add_argument("-a", "--algo", default="blakecoin")
    parser.add_argument("-d", "--device", default="0")
    parser.add_argument("--tune-seconds", type=float, default=5)
    parser.add_argument("--seconds", type=float, default=0.6, help="for each setting")
    given, others = parser.parse_known_args()
    options = ["-d", given.device, "--no-profile", *others]

    lines = output_of(given.program, "tune", "-a", given.algo, "--json",
                      "--time-limit", given.tune_seconds, *options).splitlines()
    trials = [json.loads(line) for line in lines]
    trials = [trial for trial in trials if trial["kernel"] == trials[0]["kernel"]]
    choice = next((trial["variant"], trial["launch_ms"]) for trial in trials if trial["chosen"])

    rates: dict[tuple[str, float], float] = {}
    table = Table(f"{given.algo} on {trials[0]['name']}", *(f"{ms:g} ms" for ms in LAUNCHES_MS))
    for variant in dict.fromkeys(trial["variant"] for trial in trials):
        for ms in LAUNCHES_MS:
            rates[variant, ms] = benchmark(given.program, given.algo, given.seconds, "--variant",
                                           variant, "--launch-ms", ms, *options)["rate"]
        table.add(variant, *(rate_text(rates[variant, ms]) for ms in LAUNCHES_MS))

    best = max(rates, key=lambda setting: rates[setting])
    share = rates[choice] / rates[best]
    score = Score()
    Table("The tuner's choice", "The sweep's best", "Ratio", "Target").add(
        *(f"{variant}, {ms:g} ms" for variant, ms in (choice, best)),
        score.mark(f"{share:.2%}", share >= TARGET), f"{TARGET:.0%}")
    score.exit()


if __name__ == "__main__":
    main()
