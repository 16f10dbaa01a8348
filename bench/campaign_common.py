"""What the benchmarks of campaigns share: starting one, and seeing its processes and state."""

import argparse
import json
import os
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

# Every process of a campaign inherits this variable, even one whose parent has died.
MARK = "MLIR_FUZZ_BENCH_FOLDER"


class Process(NamedTuple):
    pid: int
    parent: int
    command: list[str]
    # Its own, and that of the children that it has waited for.
    cpu_seconds: float

    @property
    def role(self) -> str:
        roles = {"run": "supervisor", "job": "job"}
        return roles.get(self.command[1], "worker") if len(self.command) > 1 else "worker"


class Campaign(NamedTuple):
    binary: str
    folder: Path
    flags: list[str]

    def start(self, *more: str) -> subprocess.Popen[bytes]:
        command = [self.binary, "run", "-o", str(self.folder), *self.flags, *more]
        with open(f"{self.folder}.log", "ab") as log:
            return subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, MARK: str(self.folder)})

    def status(self) -> dict[str, Any]:
        """Empty until the folder exists."""
        shown = subprocess.run([self.binary, "status", str(self.folder), "--json"], capture_output=True)
        return dict(json.loads(shown.stdout or "{}"))

    def processes(self) -> list[Process]:
        mark = f"{MARK}={self.folder}".encode()
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if mark in (entry / "environ").read_bytes().split(b"\0"):
                    fields = (entry / "stat").read_text().rpartition(")")[2].split()
                    seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
                    command = (entry / "cmdline").read_text(errors="replace").split("\0")
                    found.append(Process(int(entry.name), int(fields[1]), command, seconds))
            except OSError:
                pass  # It has ended, or is another user's.
        return found


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("folder", type=Path, help="a new folder for the campaign; its output goes to FOLDER.log")
    made.add_argument("--binary", default="target/release/mlir-fuzz")
    made.add_argument("--mlir", default="22")
    made.add_argument("--target", default="all")
    made.add_argument("--jobs", type=int, default=2)
    made.add_argument("--seeds", help="a lit suite")
    return made


def campaign_of(args: argparse.Namespace) -> Campaign:
    if args.folder.exists():
        raise SystemExit(f"{args.folder} exists; the campaign must start empty")
    args.folder.parent.mkdir(parents=True, exist_ok=True)
    flags = [args.target, "--mlir", args.mlir, "--jobs", str(args.jobs)]
    return Campaign(args.binary, args.folder.resolve(), flags + (["--seeds", args.seeds] if args.seeds else []))
