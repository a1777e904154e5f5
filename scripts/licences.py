"""Gathers the licences of all that the wheel bundles."""

import importlib.metadata
import json
from pathlib import Path
from typing import Any

# Packages of the toolchain that are in the wheel, though not as a library: headers, and data.
COMPILED_IN = ["cli11", "cpp-httplib", "fast_float", "nlohmann_json", "tzdata", "xxhash"]
# The server holds both's descriptions of their protocols, and the wheel carries the first.
PYTHON_PACKAGES = ["delta-spark", "pyspark-client"]

Record = dict[str, Any]


def texts_under(folder: Path, name: str) -> dict[str, bytes]:
    return {
        f"{name}/{path.relative_to(folder)}": path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()
    }


def conda_texts(tools: Path, record: Record) -> dict[str, bytes]:
    texts = texts_under(Path(record["extracted_package_dir"]) / "info/licenses", record["name"])
    for file in record["files"]:
        if file.startswith("share/licenses/"):
            texts[f"{record['name']}/{Path(file).name}"] = (tools / file).read_bytes()
    return texts


def python_texts(name: str) -> dict[str, bytes]:
    files = importlib.metadata.files(name) or []
    licences = [file for file in files if file.name.startswith(("LICENSE", "NOTICE")) and ".dist-info" in file.parts[0]]
    return {f"{name}/{file.name}": file.read_binary() for file in licences}


def bundled_licences(tools: Path, build: Path, libraries: list[str]) -> dict[str, bytes]:
    """The texts by file name, with an index. Fails if a package has none."""
    records: list[Record] = [json.loads(path.read_bytes()) for path in sorted(tools.glob("conda-meta/*.json"))]
    owners = {file: record["name"] for record in records for file in record["files"]}
    files = {name: owners[str((tools / "lib" / name).resolve().relative_to(tools.resolve()))] for name in libraries}

    packages: dict[str, dict[str, bytes]] = {}
    for record in records:
        if record["name"] in {*COMPILED_IN, *files.values()}:
            own = "".join(f"\n    {name}" for name in sorted(files) if files[name] == record["name"])
            packages[f"{record['name']} {record['version']}: {record['license']}{own}"] = conda_texts(tools, record)
    for name in PYTHON_PACKAGES:
        packages[f"{name} {importlib.metadata.version(name)}"] = python_texts(name)
    for folder in sorted((tools / "other-licences").iterdir()):
        packages[folder.name] = texts_under(folder, folder.name)
    packages["web: the packages in the web page"] = {
        "web/licences.txt": (build / "src/ui/bundle/licences.txt").read_bytes()
    }

    if bare := [package for package, texts in packages.items() if not texts]:
        raise SystemExit("These packages come without the text of their licence:\n" + "\n".join(bare))
    index = "Lochan bundles these packages. Each one's licence is in the folder of its name.\n\n" + "\n".join(packages)
    return {"INDEX.txt": (index + "\n").encode()} | {
        name: text for texts in packages.values() for name, text in texts.items()
    }
