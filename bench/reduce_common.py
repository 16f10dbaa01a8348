"""What the two benchmarks of the reducer share: timing a command and counting ops."""

import os
import re
import subprocess
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    succeeded: bool
    seconds: float
    peak_mib: float


def measure(command: list[str]) -> Cost:
    """Runs a command. Its peak memory is that of the largest process that was waited for."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Cost(process.returncode == 0, time.perf_counter() - began, usage.ru_maxrss / 1024)


def count_ops(opt: str, path: Path) -> int | None:
    """All ops, the module and implicit terminators included. None if the file is not valid."""
    printed = subprocess.run([opt, "--mlir-print-op-generic", str(path)], capture_output=True, text=True)
    if printed.returncode:
        return None
    return len(re.findall(r'^\s*(?:%[^"]* = )?"[\w.]+"\(', printed.stdout, re.M))


def reduce(binary: str, mlir: str, source: Path, flag: str, folder: Path) -> tuple[Cost, Path | None]:
    """Runs `mlir-fuzz reduce`, and gives its cost and its reproducer."""
    cost = measure([binary, "reduce", "--mlir", mlir, str(source), "-o", str(folder), "--", flag])
    return cost, next(folder.rglob("repro.mlir"), None) if cost.succeeded else None
