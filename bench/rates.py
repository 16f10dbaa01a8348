#!/usr/bin/env python3
"""Tests a second through each interface, beside one mlir-opt process for each test.

Run it from the root, on an idle machine, after `make build` and `cargo fuzz build collapse`.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from bare_loop import pipeline_flag
from campaign_common import Campaign

PROCESS_TESTS = 100


def output_of(*command: str | Path, **variables: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=os.environ | variables)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return done.stdout + done.stderr


def one_core(*command: str | Path, **variables: str) -> str:
    return output_of("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *command, **variables)


def process_rate(opt: str, folder: Path) -> float:
    cases = sorted(folder.glob("*.mlir"))[:PROCESS_TESTS]
    start = time.perf_counter()
    for case in cases:
        subprocess.run([opt, case, pipeline_flag(case.read_bytes())], capture_output=True)
    return len(cases) / (time.perf_counter() - start)


def fuzz_for(campaign: Campaign, seconds: int) -> dict[str, Any]:
    campaign.start("--time", f"{seconds}s").wait()
    return campaign.status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/mlir-fuzz")
    parser.add_argument("--seconds", type=int, default=60, help="of each campaign")
    parser.add_argument("--rounds", type=int, default=3, help="of collapse on one job and on two")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        cases, corpus, known = scratch / "cases", scratch / "corpus", scratch / "known.txt"
        cases.mkdir()
        corpus.mkdir()
        example = ["cargo", "run", "-q", "--release", "-p", "mlir-fuzz-campaign", "--example", "worker_rate"]
        worker = json.loads(one_core(*example, cases).splitlines()[0])
        baselines = [process_rate(worker["opt"], cases)]

        def show(label: str, rate: float, remark: str = "") -> None:
            # The machine's speed drifts, so the baseline is timed just before and after.
            baseline = statistics.mean(baselines[-2:])
            print(f"{label:<46}{rate:>8.0f}/s {rate / baseline:>6.0f}x  {remark}", flush=True)

        library = Path(worker["library_folder"], "libMLIRFuzzShim.so")
        search = os.pathsep.join([worker["library_folder"], *worker["library_dirs"]])
        bare = float(one_core(sys.executable, Path(__file__).with_name("bare_loop.py"), library, cases, LD_LIBRARY_PATH=search).split()[0])
        print(f"The same programs, of {worker['ops']} ops on average, under collapse:")
        show("one mlir-opt process each", baselines[0])
        show("bare parse-and-run loop", bare)
        show("worker", worker["worker"], f"{worker['worker'] / bare:.0%} of the bare loop")
        show("worker, comparing every result", worker["comparing"])

        print("Their own programs, with generation and triage:")
        for target, jobs in [("all", 1), *[("collapse", 1), ("collapse", 2)] * args.rounds]:
            folder = scratch / f"{target}-{jobs}"
            shutil.rmtree(folder, ignore_errors=True)
            status = fuzz_for(Campaign(args.binary, folder, [target, "--jobs", str(jobs)]), args.seconds)
            baselines.append(process_rate(worker["opt"], cases))
            triage, repeats = (status[f"{part}_seconds"] / status["job_seconds"] for part in ("triage", "repeat"))
            remark = f"{triage:.0%} in triage, {repeats:.0%} in repeats"
            show(f"mlir-fuzz run {target} --jobs {jobs}", status["tests_per_second"], remark)

        known.write_text(output_of(args.binary, "status", scratch / "collapse-2", "--signatures"))
        flags = [f"-max_total_time={args.seconds}", f"-artifact_prefix={scratch}/"]
        while True:
            log = subprocess.run(["cargo", "fuzz", "run", "collapse", corpus, "--", *flags], capture_output=True,
                                 text=True, errors="replace", env=os.environ | {"MLIR_FUZZ_KNOWN": str(known)}).stderr
            # It stops at a failure that the campaign did not meet.
            if not (new := re.search(r"signature: .*\n", log)):
                break
            known.write_text(known.read_text() + new[0])
        rate, memory = re.findall(r"exec/s: (\d+) rss: (\d+)Mb", log)[-1]
        baselines.append(process_rate(worker["opt"], cases))
        show("cargo fuzz run collapse", int(rate), f"{memory} MiB in the target")


if __name__ == "__main__":
    main()
