"""Runs a script of web/package.json, such as `build FOLDER` or `lint`, once Node.js and the packages are installed."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

from provision import PROGRAMS, install_programs, provide

WEB = Path(__file__).resolve().parent.parent / "web"


def npm(*arguments: str) -> None:
    if status := subprocess.run(["npm", *arguments], cwd=WEB).returncode:
        sys.exit(status)


def install_packages() -> None:
    installed = WEB / "node_modules/installed-lock.json"
    with (WEB / "package-lock.json").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        wanted = lock.read()
        if not installed.exists() or installed.read_bytes() != wanted:
            npm("ci", "--loglevel=error")
            installed.write_bytes(wanted)


if __name__ == "__main__":
    node = provide("node", PROGRAMS["node"], install_programs)
    os.environ["PATH"] = f"{node / 'bin'}{os.pathsep}{os.environ['PATH']}"
    install_packages()
    npm("run", "--silent", sys.argv[1], "--", *sys.argv[2:])
