#!/usr/bin/env python3
"""Kills a campaign's supervisor, a job or a worker at random moments, and checks what is left.

After each kill: no finding is gone, no queued failure is gone without a verdict, every file is
whole, no process outlives its supervisor, and the campaign goes on testing.
"""

import json
import os
import random
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from campaign_common import Campaign, campaign_of, parser

FINDING_FILES = {"repro.mlir", "original.mlir", "report.md", "finding.json"}
NOTE = "\n// FAILURE: "
PATIENCE_S = 120
# How long processes may take to notice that their parent is gone.
ORPHAN_S = 2


def wait_for(is_so: Callable[[], bool], seconds: float, complaint: str) -> None:
    deadline = time.monotonic() + seconds
    while not is_so():
        if time.monotonic() > deadline:
            raise SystemExit(f"FAILED: {complaint}")
        time.sleep(0.1)


def require(is_so: bool, complaint: str) -> None:
    wait_for(lambda: is_so, 0, complaint)


def finished(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if not path.name.startswith(".")]


def texts(paths: list[Path]) -> dict[Path, str]:
    found = {}
    for path in paths:
        try:
            found[path] = path.read_text(errors="replace")
        except FileNotFoundError:
            pass  # A running job has moved on.
    return found


class Auditor:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.findings: set[str] = set()
        # The pass of each failure that has been seen in the queue.
        self.queued: dict[str, str] = {}

    def check(self) -> None:
        folder = self.campaign.folder
        waiting = texts([path for path in finished(folder / "queue") if path.suffix == ".mlir"])
        for path, text in waiting.items():
            require(NOTE in text and text.endswith("}\n"), f"{path} is half written")
            self.queued[path.name] = json.loads(text.rpartition(NOTE)[2])["failure"]["pass"] or "(input)"
        for path, text in texts(finished(folder / "corpus")).items():
            require(text.startswith("// RUN: "), f"{path} is half written")
        findings = finished(folder / "findings")
        for finding in findings + [variant for it in findings for variant in finished(it / "variants")]:
            files = {path.name for path in finished(finding)} - {"variants"}
            require(files == FINDING_FILES, f"{finding} is not whole")
        verdicts = [json.loads(text) for text in texts(finished(folder / "verdicts")).values()]
        judged = Counter(text.split()[1] for text in {it for verdict in verdicts for it in verdict["signatures"]})
        left = Counter(name for file, name in self.queued.items() if folder / "queue" / file not in waiting)
        require(not left - judged, f"failures left the queue without a verdict: {left - judged}")
        status = self.campaign.status()
        require(not status.get("damage"), f"damage: {status.get('damage')}")
        names = {name for it in status.get("findings", []) for name in [it["name"], *it["variants"]]}
        require(self.findings <= names, f"findings were lost: {self.findings - names}")
        self.findings = names


def wait_for_tests(campaign: Campaign, supervisor: subprocess.Popen[bytes]) -> None:
    before = campaign.status().get("tests", 0)
    is_over = lambda: supervisor.poll() is not None or campaign.status().get("tests", 0) > before
    wait_for(is_over, PATIENCE_S, "it does not resume")
    require(supervisor.poll() is None, f"it ended by itself: see {campaign.folder}.log")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--kills", type=int, default=50)
    arguments.add_argument("--gap", type=float, default=4.0, help="the longest wait before a kill, in seconds")
    arguments.add_argument("--seed", type=int, default=1)
    args = arguments.parse_args()
    campaign, dice = campaign_of(args), random.Random(args.seed)
    auditor, killed = Auditor(campaign), Counter[str]()
    supervisor = campaign.start()
    try:
        while killed.total() < args.kills:
            time.sleep(dice.uniform(0, args.gap))
            auditor.check()
            role = dice.choice(["supervisor", "job", "worker"])
            victims = [process for process in campaign.processes() if process.role == role]
            try:
                os.kill(dice.choice(victims).pid, signal.SIGKILL)
            except (IndexError, ProcessLookupError):
                require(supervisor.poll() is None, f"it ended by itself: see {campaign.folder}.log")
                continue
            killed[role] += 1
            if role == "supervisor":
                supervisor.wait()
                wait_for(lambda: not campaign.processes(), ORPHAN_S, "processes were left behind")
                auditor.check()
                supervisor = campaign.start()
            # Otherwise the next kill may come during start-up.
            if dice.random() < 0.7:
                wait_for_tests(campaign, supervisor)
        supervisor.terminate()
        supervisor.wait()
        for stop in signal.SIGINT, signal.SIGTERM:
            supervisor = campaign.start()
            wait_for_tests(campaign, supervisor)
            time.sleep(dice.uniform(0, args.gap))
            began = time.monotonic()
            supervisor.send_signal(stop)
            require(supervisor.wait() == 0, f"{stop.name} gave an error")
            wait_for(lambda: not campaign.processes(), ORPHAN_S, "processes were left behind")
            print(f"{stop.name} stopped everything in {time.monotonic() - began:.2f} s")
    finally:
        supervisor.kill()
    auditor.check()
    leftovers = list(campaign.folder.rglob(".tmp*"))
    require(not leftovers, f"temporary files are left: {leftovers}")
    print(f"{killed.total()} kills {dict(killed)}: {len(auditor.findings)} findings, nothing lost or left behind")


if __name__ == "__main__":
    main()
