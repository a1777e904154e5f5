"""Runs the program under a cap on processor time, and tells its peak memory."""

import sys
from subprocess import run

from harness import LOCHAN

# A process's peak starts at its parent's size, so a small Python stands between.
LAUNCHER = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]),) * 2)
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
print(usage.ru_maxrss * 1024, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status) % 256)
"""
# Sanitizers take several times the memory.
IS_SANITIZED = LOCHAN.parent.parent.name in ("sanitize", "threads")


def measure(lake, *arguments, seconds=60):
    """The finished process, with its peak in `peak_mb`."""
    command = [sys.executable, "-S", "-c", LAUNCHER, str(seconds), LOCHAN, *map(str, arguments)]
    done = run(command, env=lake.environment, capture_output=True, text=True, errors="replace")
    done.stderr, _, peak = done.stderr.rstrip().rpartition("\n")
    done.peak_mb = 0 if IS_SANITIZED else int(peak) // 10**6
    return done
