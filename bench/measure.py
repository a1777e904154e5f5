"""Runs a program and takes its time and peak memory."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCHAN = os.environ.get("LOCHAN", str(ROOT / "build/bin/lochan"))


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def measure(*command: str | Path, limit_seconds: float = 3600) -> Measured:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        limit = threading.Timer(limit_seconds, process.kill)
        limit.start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        limit.cancel()
        if seconds >= limit_seconds:
            raise Failed(f"stopped after {limit_seconds:.0f} s")
        if process.returncode != 0:
            errors.seek(0)
            raise Failed(errors.read().strip().rpartition("\n")[2][:200])
        output.seek(0)
        return Measured(seconds, usage.ru_maxrss / 1024, output.read().strip())


def lochan(lake: Path, *arguments: str | Path) -> Measured:
    return measure(LOCHAN, "--lake", lake, *arguments)


def prepared_data(benchmark: str, scale: float) -> Path:
    folder = ROOT / f"build/bench/{benchmark}-{scale:g}"
    measure(sys.executable, ROOT / "bench/data.py", benchmark, folder, str(scale))
    return folder
