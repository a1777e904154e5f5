"""Reads the cells of exported Databricks notebooks (.py, .sql) and Jupyter notebooks (.ipynb)."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

HEADER = "Databricks notebook source"
SUFFIXES = (".py", ".sql", ".ipynb")


@dataclass(frozen=True)
class Cell:
    language: str  # "python", "sql", or another magic's name, such as "md" or "run"
    text: str
    file: str  # for tracebacks
    first_line: int


def is_notebook(path: Path) -> bool:
    if path.suffix != ".py" or not path.is_file():
        return path.suffix in SUFFIXES and path.is_file()
    with path.open("rb") as file:
        return HEADER.encode() in file.readline()


def notebooks_in(path: Path) -> list[Path]:
    """A folder's notebooks in name order, or the file itself if it is one."""
    return list(filter(is_notebook, sorted(path.iterdir()) if path.is_dir() else [path]))


def read_cells(path: Path) -> list[Cell]:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".ipynb":
        return _jupyter_cells(path, json.loads(text))
    comment, language = ("--", "sql") if path.suffix == ".sql" else ("#", "python")
    cells, line = [], 1
    for source in re.split(rf"(?m)^{comment} COMMAND -+ *$", text):
        # Lines are emptied and not removed, so that the others keep their numbers.
        body = re.sub(rf"(?m)^{comment} ({HEADER}|DBTITLE).*$", "", source)
        if body.lstrip().startswith(f"{comment} MAGIC"):
            body = re.sub(rf"(?m)^{comment} MAGIC ?", "", body)
        cells.append(_cell(language, body, str(path), line))
        line += source.count("\n")
    return cells


def _jupyter_cells(path: Path, notebook: dict[str, object]) -> list[Cell]:
    metadata, sources = notebook.get("metadata", {}), notebook["cells"]
    assert isinstance(metadata, dict) and isinstance(sources, list)
    language = metadata.get("application/vnd.databricks.v1+notebook", {}).get("language", "python")
    return [
        _cell(language, "".join(source["source"]), f"{path}, cell {number}", 1)
        for number, source in enumerate(sources, 1)
        if source["cell_type"] == "code"
    ]


def _cell(language: str, text: str, file: str, first_line: int) -> Cell:
    magic = re.match(r"(\s*)%%?([\w-]+)", text)
    if magic is None or magic[2] in ("pip", "matplotlib", "load_ext", "autoreload"):  # these take one line only
        return Cell(language, text, file, first_line)
    return Cell(magic[2], magic[1] + text[magic.end() :].lstrip(" "), file, first_line)
