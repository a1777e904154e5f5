"""Makes the wheel, from a finished build, or the source archive. Run by `make`, in the Python that it installs."""

import argparse
import base64
import csv
import hashlib
import importlib.metadata
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from licences import bundled_licences

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"project\(lochan VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0]
NAME = f"lochan-{VERSION}"
# The programs hold no Python, and the toolchain's glibc is 2.28.
TAG = "py3-none-manylinux_2_28_x86_64"

# A name in the archive, and the file that goes there.
Member = tuple[str, Path]


def metadata(licence_files: list[str]) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = ["Metadata-Version: 2.4", "Name: lochan", f"Version: {VERSION}", f"Summary: {project['description']}"]
    lines += [f"Requires-Python: {project['requires-python']}", "Description-Content-Type: text/markdown"]
    lines += [f"License-File: {name}" for name in licence_files]
    for extra, needs in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {need}; extra == "{extra}"' for need in needs)]
    return "\n".join([*lines, "", (ROOT / project["readme"]).read_text(encoding="utf-8")])


def files_under(folder: Path, name: str) -> Iterator[Member]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            yield f"{name}/{path.relative_to(folder)}", path


def wheel_members(installed: Path) -> Iterator[Member]:
    yield from files_under(ROOT / "python/lochan", "lochan")
    # As a dependency it would bring the full `pyspark`, with a JVM's jars.
    for file in importlib.metadata.files("delta-spark") or []:
        if (file.parts[0] == "delta" and "__pycache__" not in file.parts) or file.name == "METADATA":
            yield f"lochan/_bundled/{file}", Path(file.locate())
    for folder in sorted(installed.iterdir()):
        yield from files_under(folder, f"{NAME}.data/" + ("scripts" if folder.name == "bin" else f"data/{folder.name}"))


class Wheel(zipfile.ZipFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "w")
        self.record: list[tuple[str, str, int | str]] = []

    def add(self, name: str, content: bytes, mode: int = 0o644) -> None:
        entry = zipfile.ZipInfo(name)
        entry.external_attr = (0o100000 | mode) << 16
        self.writestr(entry, content, zipfile.ZIP_DEFLATED)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        self.record.append((name, f"sha256={digest}", len(content)))

    def add_record(self, name: str) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([*self.record, (name, "", "")])
        self.add(name, text.getvalue().encode())


def make_wheel(build: Path, destination: Path) -> Path:
    tools = Path(os.environ["LOCHAN_TOOLS"])
    path = destination / f"{NAME}-{TAG}.whl"
    with tempfile.TemporaryDirectory(dir=build) as folder:
        installed = Path(folder).absolute()
        install: list[str | Path] = [tools / "bin/cmake", "--install", build, "--prefix", installed, "--strip"]
        environment = {**os.environ, "PATH": f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(install, check=True, env=environment, stdout=subprocess.DEVNULL)
        libraries = [
            file.name for file in (installed / "lib/lochan").iterdir() if not file.name.startswith("liblochan")
        ]
        licences = bundled_licences(tools, build, libraries)
        with Wheel(path) as wheel:
            for name, file in wheel_members(installed):
                wheel.add(name, file.read_bytes(), 0o755 if file.stat().st_mode & 0o100 else 0o644)
            for name, text in licences.items():
                wheel.add(f"{NAME}.dist-info/licenses/{name}", text)
            description = f"Wheel-Version: 1.0\nGenerator: lochan\nRoot-Is-Purelib: false\nTag: {TAG}\n"
            wheel.add(f"{NAME}.dist-info/WHEEL", description.encode())
            wheel.add(f"{NAME}.dist-info/METADATA", metadata(list(licences)).encode())
            wheel.add_record(f"{NAME}.dist-info/RECORD")
    return path


def make_source_archive(destination: Path) -> Path:
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    path = destination / f"{NAME}.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for name in tracked.split("\0")[:-1]:
            archive.add(ROOT / name, f"{NAME}/{name}")
        description = metadata([]).encode()
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(description)
        archive.addfile(entry, io.BytesIO(description))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["wheel", "sdist"])
    parser.add_argument("destination", type=Path)
    arguments = parser.parse_args()
    arguments.destination.mkdir(parents=True, exist_ok=True)
    if arguments.kind == "wheel":
        print(make_wheel(ROOT / "build", arguments.destination))
    else:
        print(make_source_archive(arguments.destination))


if __name__ == "__main__":
    main()
