"""Runs a program, and says what it cost."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass


@dataclass
class Finished:
    output: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def run_measured(command: list[str], folder: str | None = None) -> Finished:
    """Exits with the program's errors if it fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise SystemExit(errors.read())
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Finished(output.read(), seconds, cpu_seconds, 1024 * usage.ru_maxrss)
