#!/usr/bin/env python3
"""Runs a campaign, and reports its memory, rate and disk use for each sixth of its time.

A job's memory is the proportional set size (PSS) of the job and all of its workers. Rates count
triage as time. The rate for each CPU second is the one to trust on a busy machine.
"""

import re
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from campaign_common import Campaign, Process, campaign_of, parser

PARTS = 6
# Often enough to catch a case that runs out of memory, which takes under a second.
SAMPLE_SECONDS = 0.5
MIB = 1 << 20


class Sample(NamedTuple):
    seconds: float
    tests: int
    cpu_seconds: float
    blocks: int
    findings: int


def pss_mib(pid: int) -> float:
    try:
        found = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    except OSError:
        return 0
    return int(found[1]) / 1024 if found else 0


def largest_job_mib(processes: list[Process]) -> float:
    by_pid = {process.pid: process for process in processes}
    kib = Counter[int]()
    for process in processes:
        job = process
        while job.role != "job" and job.parent in by_pid:
            job = by_pid[job.parent]
        kib[job.pid] += int(pss_mib(process.pid) * 1024)
    return max(kib.values(), default=0) / 1024


def sample(campaign: Campaign) -> Sample:
    status, processes = campaign.status(), campaign.processes()
    return Sample(
        status.get("seconds", 0),
        status.get("tests", 0),
        sum(process.cpu_seconds for process in processes),
        status.get("blocks", 0),
        len(status.get("findings", [])),
    )


def disk_mib(folder: Path) -> float:
    size = 0
    for path in folder.rglob("*"):
        try:
            size += path.stat().st_size
        except FileNotFoundError:
            pass  # A running job has moved on.
    return size / MIB


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--minutes", type=float, default=60)
    args = arguments.parse_args()
    campaign, part_s = campaign_of(args), args.minutes * 60 / PARTS
    # It is stopped and not timed, so that the last part has no reserve for triage in it.
    supervisor, started = campaign.start(), time.monotonic()
    rates = []
    print("part\ttests/s\ttests/CPU s\tmean MiB/job\tpeak MiB/job\tdisk MiB\tblocks\tfindings")
    try:
        start = sample(campaign)
        for part in range(1, PARTS + 1):
            memory: list[float] = []
            while not memory or time.monotonic() - started < part * part_s:
                time.sleep(SAMPLE_SECONDS)
                if supervisor.poll() is not None:
                    raise SystemExit(f"the campaign ended by itself: see {campaign.folder}.log")
                memory.append(largest_job_mib(campaign.processes()))
            end = sample(campaign)
            tests = end.tests - start.tests
            wall = tests / max(end.seconds - start.seconds, 1e-9)
            cpu = tests / max(end.cpu_seconds - start.cpu_seconds, 1e-9)
            rates.append((wall, cpu))
            figures = (part, wall, cpu, sum(memory) / len(memory), max(memory))
            disk = f"{disk_mib(campaign.folder):.1f}"
            print(*map(round, figures), disk, end.blocks, end.findings, sep="\t", flush=True)
            start = end
    finally:
        supervisor.terminate()
        supervisor.wait()

    wall, cpu = (last / max(first, 1e-9) for first, last in zip(rates[0], rates[-1]))
    print(f"rate of the last sixth against the first: {wall:.0%} by the clock, {cpu:.0%} by CPU time")
    status = campaign.status()
    repeats, triage = (status[key] / status["job_seconds"] for key in ("repeat_seconds", "triage_seconds"))
    print(f"time in repeats of known failures: {repeats:.1%}; in triage: {triage:.1%}")
    folders = sorted(path for path in campaign.folder.iterdir() if path.is_dir())
    print(f"waiting for triage: {status['waiting']}")
    print("disk MiB:", ", ".join(f"{path.name} {disk_mib(path):.2f}" for path in folders))


if __name__ == "__main__":
    main()
