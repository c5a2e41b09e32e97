"""The time and memory of a child process, and this process's own time."""

import os
import shlex
import subprocess
import sys
import time
from tempfile import TemporaryFile
from typing import NamedTuple


class Run(NamedTuple):
    """`seconds` are on the clock. `cpu_seconds` count every thread, and the tools that the process ran."""

    status: int
    output: str
    errors: str
    seconds: float
    cpu_seconds: float
    peak_mb: float


def run_python(*arguments: object, check: bool = True) -> Run:
    """Run a new Python. With `check`, its failure ends the benchmark."""
    command = [sys.executable, *map(str, arguments)]
    # Files, because reading pipes to their end would also reap the child, and lose its usage.
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        cpu, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        run = Run(process.returncode, output.read(), errors.read(), seconds, cpu, peak_mb)
    if check and run.status:
        sys.exit(f"{run.errors}failed: {shlex.join(command)}")
    return run


def run_slrnn(*arguments: object, check: bool = True) -> Run:
    return run_python("-m", "slrnn", *arguments, check=check)


def cpu_seconds() -> float:
    """Of this process so far, with the children that it has waited for."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
