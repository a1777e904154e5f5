"""Installs conda-forge packages into a folder. Run by provision.py, in a venv that has py-rattler."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def install_packages(prefix: Path, specs: list[str]) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install_packages(Path(sys.argv[1]), sys.argv[2:]))
    # Rattler's threads sometimes crash a normal exit after a good install.
    os._exit(0)
