"""The PEP 517 backend, through which `pip install` builds Lochan. Needs only Python's standard library, and make."""

import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# These would mislead the Python and the pip that the build installs for itself.
SET_BY_PIP = ("PYTHONPATH", "PEP517_", "_PYPROJECT_HOOKS_", "PIP_BUILD_TRACKER")


def make(target: str, destination: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(SET_BY_PIP)}
    with tempfile.TemporaryDirectory(dir=destination) as folder:
        subprocess.run(["make", target], cwd=ROOT, env={**environment, "DIST": os.path.abspath(folder)}, check=True)
        (made,) = Path(folder).iterdir()
        return made.replace(Path(destination, made.name)).name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return make("wheel", wheel_directory)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    return make("sdist", sdist_directory)
