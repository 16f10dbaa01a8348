#!/usr/bin/env python3
"""Reduces one real failure that is buried in a large function, or in a model with large constants.

The failure is MLIR's own: collapsing an scf.parallel with a reduction leaves a dangling use.
Exits 1 unless each result has at most 15 ops, each input of the base size and each model takes at
most 500 launches of mlir-opt, and ten times the size takes at most 15 times as long, under 2 GiB.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from reduce_common import count_ops, measure, reduce

FLAG = "--test-scf-parallel-loop-collapsing=collapsed-indices-0=0,1"
SHAPES = ["straight", "nested", "branching"]
MAX_OPS, MAX_LAUNCHES, MAX_GROWTH, MAX_MIB = 15, 500, 15, 2048
# Ops between one loop, condition or branch and the next.
STRETCH = 12


def failing_loop(result: str, bound: str, initial: str) -> str:
    return f"""%lo = arith.constant 0 : index
%by = arith.constant 1 : index
%hi = arith.index_cast {bound} : i32 to index
{result} = scf.parallel (%row, %col) = (%lo, %lo) to (%hi, %hi) step (%by, %by) init ({initial}) -> i32 {{
  scf.reduce({bound} : i32) {{
  ^bb0(%lhs: i32, %rhs: i32):
    %both = arith.addi %lhs, %rhs : i32
    scf.reduce.return %both : i32
  }}
}}"""


def entangled(shape: str, ops: int, seed: int) -> str:
    """A function of about `ops` ops, each of which uses the one before and a random earlier one."""
    rng = random.Random(seed)
    lines, values = ["func.func @main(%x: i32, %n: index, %c: i1) -> i32 {"], ["%x"]
    steps = ops if shape == "straight" else ops * STRETCH // (STRETCH + 2)
    failure_at = rng.randrange(steps // 4, steps * 3 // 4)
    for step in range(steps):
        name, last, other = f"%v{step}", values[-1], rng.choice(values)
        operation = f"arith.{rng.choice(['addi', 'muli', 'xori', 'subi'])}"
        if step == failure_at:
            lines.append(failing_loop(name, other, last))
        elif shape == "straight" or step % STRETCH:
            lines.append(f"{name} = {operation} {other}, {last} : i32")
        elif shape == "nested":
            lines.append(f"{name} = scf.for %i = %n to %n step %n iter_args(%a = {last}) -> i32 {{")
            lines.append(f"%b = {operation} %a, {other} : i32\nscf.yield %b : i32\n}}")
        else:
            lines.append(f"cf.cond_br %c, ^side{step}, ^join{step}({last} : i32)\n^side{step}:")
            lines.append(f"%s{step} = {operation} {other}, {last} : i32")
            lines.append(f"cf.br ^join{step}(%s{step} : i32)\n^join{step}({name}: i32):")
        values.append(name)
    return "\n".join([*lines, f"return {values[-1]} : i32", "}\n"])


def with_failure(model: str) -> str:
    """The model with the failing loop at the start of its first function."""
    loop = failing_loop("%total", "%size", "%size")
    body = f"\n%size = arith.constant 8 : i32\n{loop}\n%used = arith.addi %total, %size : i32"
    return re.sub(r"^\s*(?:func|llvm)\.func .*\{$", lambda header: header[0] + body, model, count=1, flags=re.M)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", help="the mlir-fuzz program")
    parser.add_argument("--models", type=Path, help="a folder of .mlir files with large constants")
    parser.add_argument("--mlir", default="22", help="the major version of MLIR")
    parser.add_argument("--ops", type=int, default=10_000, help="the base size")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    opt = f"mlir-opt-{args.mlir}"
    launch = statistics.median(measure([opt, "/dev/null"]).seconds for _ in range(21))
    print(f"one launch of {opt}: {launch * 1000:.0f} ms")
    print("input\tinput ops\tops\tseconds\tlaunches\tpeak MiB\twithin limits")
    verdicts: list[bool] = []

    def run(label: str, program: str, max_seconds: float) -> float:
        with tempfile.TemporaryDirectory() as name:
            source = Path(name) / "input.mlir"
            source.write_text(program)
            cost, reproducer = reduce(args.binary, args.mlir, source, FLAG, Path(name) / "finding")
            before, after = count_ops(opt, source), count_ops(opt, reproducer) if reproducer else None
        verdicts.append(bool(after and after <= MAX_OPS and cost.seconds <= max_seconds and cost.peak_mib < MAX_MIB))
        figures = [f"{cost.seconds:.2f}", round(cost.seconds / launch), round(cost.peak_mib)]
        print(label, before, after, *figures, verdicts[-1], sep="\t", flush=True)
        return cost.seconds

    for shape in SHAPES:
        seconds = run(shape, entangled(shape, args.ops, args.seed), MAX_LAUNCHES * launch)
        run(f"{shape} x10", entangled(shape, args.ops * 10, args.seed), MAX_GROWTH * seconds)
    for model in sorted(args.models.rglob("*.mlir")) if args.models else []:
        run(model.name, with_failure(model.read_text()), MAX_LAUNCHES * launch)
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
