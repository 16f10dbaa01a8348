#!/usr/bin/env python3
"""Distinct crashes in five minutes on one core, from an empty folder, triage included.

The count comes from a program that shares no code with mlir-fuzz. It is given a folder of
reproducers, runs them on the stock mlir-opt, and prints "N distinct crashes".
"""

import argparse
import os
import re
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from campaign_common import Campaign

BASELINE = "baseline"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the campaigns")
    parser.add_argument("--counter", required=True, help="the program that counts")
    parser.add_argument("--baseline", help="another fuzzer, run as PROGRAM FOLDER --seconds N")
    parser.add_argument("--seeds", help="a lit suite, for a further set of runs")
    parser.add_argument("--binary", default="target/release/mlir-fuzz")
    parser.add_argument("--mlir", default="22")
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    args.folder.mkdir(parents=True)

    setups = {"own-seeds": [], "no-feedback": ["--no-feedback"]}
    if args.seeds:
        setups["with-seeds"] = ["--seeds", args.seeds]
    runs = [(setup, number) for number in range(args.runs) for setup in setups]
    runs += [(BASELINE, 0)] if args.baseline else []

    def campaign(setup: str, number: int) -> Campaign:
        flags = ["--mlir", args.mlir, "--jobs", "1", "--time", f"{args.seconds}s", *setups.get(setup, [])]
        return Campaign(args.binary, args.folder.resolve() / f"{setup}-{number}", flags)

    def fuzz(run: tuple[str, int]) -> None:
        if run[0] == BASELINE:
            subprocess.run([args.baseline, campaign(*run).folder, "--seconds", str(args.seconds)], check=True)
        else:
            campaign(*run).start().wait()

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(fuzz, runs))

    counts: dict[str, list[int]] = {}
    for setup, number in runs:
        folder, status = campaign(setup, number).folder, campaign(setup, number).status()
        reproducers = folder if setup == BASELINE else folder / "findings"
        verdicts = subprocess.check_output([args.counter, reproducers], text=True)
        Path(f"{folder}.verdicts").write_text(verdicts)
        counts.setdefault(setup, []).append(int(re.findall(r"(\d+) distinct crashes", verdicts)[-1]))
        figures = {name: status.get(name) for name in ("tests", "valid", "blocks", "waiting")}
        print(f"{folder.name}: {counts[setup][-1]} distinct crashes", figures if status else "", flush=True)
    for setup, each in counts.items():
        print(f"{setup}: median {statistics.median(each)} of {each}")


if __name__ == "__main__":
    main()
