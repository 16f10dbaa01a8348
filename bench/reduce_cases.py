#!/usr/bin/env python3
"""Reduces real crashes with mlir-fuzz and with mlir-reduce, and compares ops and time.

mlir-reduce gets the most lenient test there is: any crash of the pass counts.
Exits 1 unless every result is confirmed, the median is at most 6 ops, none has more ops than
mlir-reduce's, and the median time is at most half of its.
"""

import argparse
import csv
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from reduce_common import count_ops, measure, reduce

MAX_MEDIAN_OPS = 6
MAX_TIME_RATIO = 0.5
RIVAL_TIMEOUT_S = 120
# A read of uninitialised memory does not crash on every run.
CONFIRM_TRIES = 3


class Result(NamedTuple):
    ops: int | None
    seconds: float


def run_mlir_reduce(version: str, source: Path, flag: str, folder: Path) -> Result:
    """Its ops are None if it crashed, timed out, or left something that does not crash."""
    opt, test, output = f"mlir-opt-{version}", folder / "test.sh", folder / "rival.mlir"
    # It takes exit status 1 for "still fails". Symbolizing each trace would be most of its time.
    test.write_text(
        f'#!/bin/sh\nLLVM_DISABLE_SYMBOLIZATION=1 {opt} {shlex.quote(flag)} "$1" >/dev/null 2>&1\n'
        "[ $? -lt 128 ]\n"
    )
    test.chmod(0o755)
    tree = f"--reduction-tree=traversal-mode=0 test={test}"
    cost = measure(
        ["timeout", str(RIVAL_TIMEOUT_S), f"mlir-reduce-{version}", str(source), tree, "-o", str(output)]
    )
    still_fails = cost.succeeded and subprocess.run([str(test), str(output)], capture_output=True).returncode == 1
    return Result(count_ops(opt, output) if still_fails else None, cost.seconds)


def confirming_try(confirm: Path, opt: str, reproducer: Path) -> int | None:
    """The number of the first try that confirms it."""
    command = [sys.executable, str(confirm), "--opt", opt, str(reproducer)]
    for number in range(1, CONFIRM_TRIES + 1):
        if subprocess.run(command, capture_output=True, text=True).stdout.startswith("crash"):
            return number
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", help="the mlir-fuzz program")
    parser.add_argument("cases", type=Path, help="a TSV file with the columns `pass` and `file`")
    parser.add_argument("corpus", type=Path, help="the folder that those files are in")
    parser.add_argument("confirm", type=Path, help="a script that prints `crash` for a real reproducer")
    parser.add_argument("--mlir", default="22", help="the major version of MLIR")
    args = parser.parse_args()
    opt = f"mlir-opt-{args.mlir}"

    pairs: list[tuple[Result, Result]] = []
    all_confirmed = True
    print("pass\tfile\tinput ops\tops\tseconds\tconfirmed on try\tmlir-reduce ops\tmlir-reduce seconds")
    for row in csv.DictReader(args.cases.read_text().splitlines(), delimiter="\t"):
        source, flag = args.corpus / row["file"], f"--{row['pass']}"
        with tempfile.TemporaryDirectory() as name:
            cost, reproducer = reduce(args.binary, args.mlir, source, flag, Path(name) / "finding")
            ours = Result(count_ops(opt, reproducer) if reproducer else None, cost.seconds)
            confirmed = confirming_try(args.confirm, opt, reproducer) if reproducer else None
            rival = run_mlir_reduce(args.mlir, source, flag, Path(name))
        all_confirmed &= confirmed is not None
        pairs.append((ours, rival))
        cells = [row["pass"], source.name, count_ops(opt, source), ours.ops, f"{ours.seconds:.2f}", confirmed]
        print(*cells, rival.ops or "failed", f"{rival.seconds:.2f}", sep="\t", flush=True)

    median_ops = statistics.median(ours.ops or float("inf") for ours, _ in pairs)
    both = [(ours, rival) for ours, rival in pairs if rival.ops]
    larger = sum(not ours.ops or ours.ops > (rival.ops or 0) for ours, rival in both)
    ratio = statistics.median([ours.seconds / rival.seconds for ours, rival in both] or [0.0])
    print(f"all confirmed: {all_confirmed}; median ops: {median_ops}")
    print(f"mlir-reduce finished {len(both)} of {len(pairs)}; more ops than it: {larger}; median time ratio: {ratio:.2f}")
    return int(not all_confirmed or median_ops > MAX_MEDIAN_OPS or larger > 0 or ratio > MAX_TIME_RATIO)


if __name__ == "__main__":
    sys.exit(main())
