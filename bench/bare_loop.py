#!/usr/bin/env python3
"""MLIR's own cost: parses, runs and destroys each case of a folder in one warm context.

Usage: bare_loop.py WORKER_LIBRARY FOLDER. Prints tests a second. No case may crash.
"""

import ctypes
import shlex
import sys
import time
from pathlib import Path


class Text(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("length", ctypes.c_size_t)]


def call(library: ctypes.CDLL, name: str, *arguments: int | bytes) -> int:
    function = getattr(library, name)
    function.restype = ctypes.c_void_p
    return function(*(Text(it, len(it)) if isinstance(it, bytes) else ctypes.c_void_p(it) for it in arguments)) or 0


def pipeline_flag(case: bytes) -> str:
    return shlex.split(case.splitlines()[0].decode())[-1]


def main() -> None:
    mlir = ctypes.CDLL(sys.argv[1])
    programs = [path.read_bytes() for path in Path(sys.argv[2]).glob("*.mlir")]
    pipelines = [pipeline_flag(it).partition("(")[2][:-1].encode() for it in programs]
    registry = call(mlir, "mlirDialectRegistryCreate")
    call(mlir, "mlirFuzzRegisterEverything", registry)
    context = call(mlir, "mlirContextCreateWithRegistry", registry, 0)
    call(mlir, "mlirContextLoadAllAvailableDialects", context)
    handled = ctypes.CFUNCTYPE(ctypes.c_int8, ctypes.c_void_p, ctypes.c_void_p)(lambda _diagnostic, _data: 1)
    call(mlir, "mlirContextAttachDiagnosticHandler", context, ctypes.cast(handled, ctypes.c_void_p).value or 0, 0, 0)
    for _ in ("to warm up", "to time"):
        start = time.perf_counter()
        for program, pipeline in zip(programs, pipelines):
            module = call(mlir, "mlirModuleCreateParse", context, program)
            manager = call(mlir, "mlirPassManagerCreateOnOperation", context, b"builtin.module")
            call(mlir, "mlirOpPassManagerAddPipeline", call(mlir, "mlirPassManagerGetAsOpPassManager", manager), pipeline, 0, 0)
            if not call(mlir, "mlirPassManagerRunOnOp", manager, call(mlir, "mlirModuleGetOperation", module)) & 0xFF:
                raise SystemExit(f"{pipeline.decode()} failed")
            call(mlir, "mlirPassManagerDestroy", manager)
            call(mlir, "mlirModuleDestroy", module)
    print(len(programs) / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
