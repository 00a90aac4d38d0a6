"""Finds which functions a program runs, with a breakpoint on each. For x86-64 Linux."""

import contextlib
import ctypes
import os
import signal
import struct
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BREAKPOINT = 0xCC
TRACE_ME, PEEK_USER, POKE_USER, CONTINUE, SET_OPTIONS = 0, 3, 6, 7, 0x4200
# Follow fork, vfork, clone and exec, and end with the tracer.
OPTIONS = 0x2 | 0x4 | 0x8 | 0x10 | 0x100000
INSTRUCTION_POINTER = 16 * 8
ALL_THREADS = 0x40000000
LOADED_SEGMENT = 1

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long


def functions_run(
    executable: Path,
    arguments: list[str],
    environment: dict[str, str],
    converse: Callable[[subprocess.Popen[bytes]], None],
) -> list[str]:
    """In the order of their first use, by the program or its children. `converse` must end it."""
    original = executable.read_bytes()
    functions, patched = functions_by_offset(executable, original), bytearray(original)
    for offset in functions:
        patched[offset] = BREAKPOINT
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        copy = Path(scratch, executable.name)
        copy.write_bytes(patched)
        copy.chmod(0o700)
        program = subprocess.Popen(
            [copy, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            preexec_fn=lambda: ptrace(TRACE_ME, 0, 0, 0),  # noqa: PLW1509
        )
        os.waitpid(program.pid, 0)
        ptrace(SET_OPTIONS, program.pid, 0, OPTIONS)
        ptrace(CONTINUE, program.pid, 0, 0)
        conversation = threads.submit(converse, program)
        offsets = follow(original)
        conversation.result()
    return [name for offset in dict.fromkeys(offsets) for name in functions[offset]]


def functions_by_offset(executable: Path, elf: bytes) -> dict[int, list[str]]:
    (table,), (entry_size, count) = (
        struct.unpack_from("Q", elf, 32),
        struct.unpack_from("HH", elf, 54),
    )
    segments = [
        struct.unpack_from("IIQQQQ", elf, table + n * entry_size) for n in range(count)
    ]
    functions: dict[int, list[str]] = {}
    listing = subprocess.check_output(
        ["nm", "--defined-only", "--format=sysv", executable], text=True
    )
    for fields in (line.split("|") for line in listing.splitlines()):
        # Assembly can have data among its code, under a label that is no function.
        if len(fields) > 3 and fields[3].strip() == "FUNC":
            address = int(fields[1], 16)
            for kind, _, offset, start, _, size in segments:
                if kind == LOADED_SEGMENT and start <= address < start + size:
                    functions.setdefault(address - start + offset, []).append(
                        fields[0].strip()
                    )
    return functions


def follow(original: bytes) -> list[int]:
    """Lifts each breakpoint that is met, until all have ended. Gives their offsets in the file."""
    offsets: list[int] = []
    while True:
        try:
            thread, status = os.waitpid(-1, ALL_THREADS)
        except ChildProcessError:
            return offsets
        if not os.WIFSTOPPED(status):
            continue
        stop, is_event = os.WSTOPSIG(status), status >> 16 != 0
        if stop == signal.SIGTRAP and not is_event:
            # Another thread may have ended the process meanwhile.
            with contextlib.suppress(OSError):
                offsets.append(lift(thread, original))
        ptrace(
            CONTINUE, thread, 0, 0 if stop in (signal.SIGTRAP, signal.SIGSTOP) else stop
        )


def lift(thread: int, original: bytes) -> int:
    address = ptrace(PEEK_USER, thread, INSTRUCTION_POINTER, 0) - 1
    for mapping in Path(f"/proc/{thread}/maps").read_text().splitlines():
        span, _, start_offset, *_ = mapping.split()
        start, end = (int(bound, 16) for bound in span.split("-"))
        if start <= address < end:
            offset: int = address - start + int(start_offset, 16)
            with open(f"/proc/{thread}/mem", "r+b", buffering=0) as memory:
                os.pwrite(memory.fileno(), original[offset : offset + 1], address)
            ptrace(POKE_USER, thread, INSTRUCTION_POINTER, address)
            return offset
    raise ProcessLookupError
