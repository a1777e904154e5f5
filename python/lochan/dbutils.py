"""The parts of Databricks' `dbutils` that make sense on one machine."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from pyspark.sql import SparkSession

from lochan.stored_files import Status, StoredFiles
from lochan.volumes import resolve

RunNotebook = Callable[[str, Mapping[str, str]], str | None]


class FileInfo(NamedTuple):
    path: str
    name: str
    size: int
    modificationTime: int

    def isDir(self) -> bool:
        return self.name.endswith("/")

    def isFile(self) -> bool:
        return not self.isDir()


class FileSystem:
    """Python handles the files on this machine, and the server those on S3."""

    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark
        self._stored = StoredFiles(spark)

    def _find(self, path: str) -> Path | str:
        """Text if it is on S3."""
        place = resolve(self._spark, path)
        return place if "://" in place else Path(place)

    def _require(self, place: str) -> Status:
        status = self._stored.status(place)
        if status is None:
            raise FileNotFoundError(f"There is no file or folder {place}.")
        return status

    def ls(self, dir: str) -> list[FileInfo]:
        def info(file: Status, path: str) -> FileInfo:
            slash = "/" * file.is_folder
            return FileInfo(path + slash, file.name + slash, 0 if slash else file.size, file.modified_ms)

        place = self._find(dir)
        place = place if isinstance(place, str) else str(place.absolute())
        found = self._stored.status(place)
        if found and not found.is_folder:
            return [info(found, dir)]
        # An empty volume has no folder.
        if not found and not re.fullmatch(r"(dbfs:)?/Volumes(/[^/]+){3}/?", dir):
            raise FileNotFoundError(f"There is no file or folder {dir}.")
        return [info(file, f"{dir.rstrip('/')}/{file.name}") for file in self._stored.children(place)]

    def mkdirs(self, dir: str) -> bool:
        if isinstance(place := self._find(dir), Path):
            place.mkdir(parents=True, exist_ok=True)
        return True

    def head(self, file: str, max_bytes: int = 65536) -> str:
        place = self._find(file)
        if isinstance(place, str):
            return self._stored.read(self._require(place).path, max_bytes).decode(errors="replace")
        with place.open("rb") as content:
            return content.read(max_bytes).decode(errors="replace")

    def put(self, file: str, contents: str, overwrite: bool = False) -> bool:
        place = self._find(file)
        if isinstance(place, str):
            self._stored.write(place, contents, overwrite)
            return True
        place.parent.mkdir(parents=True, exist_ok=True)
        with place.open("wb" if overwrite else "xb") as content:
            content.write(contents.encode())
        return True

    def rm(self, dir: str, recurse: bool = False) -> bool:
        """False if there was nothing to remove."""
        place = self._find(dir)
        if isinstance(place, str):
            if not recurse and self._stored.children(place):
                raise OSError(f"{dir} is not empty. Pass recurse=True to remove all that is in it.")
            found = self._stored.status(place)
            self._stored.remove(place)
            return found is not None
        if not os.path.lexists(place):
            return False
        if place.is_symlink() or not place.is_dir():
            place.unlink()
        elif recurse:
            shutil.rmtree(place)
        else:
            place.rmdir()
        return True

    def cp(self, source: str, dest: str, recurse: bool = False) -> bool:
        origin, target = self._find(source), self._find(dest)
        if isinstance(origin, str) or isinstance(target, str):
            self._copy_stored(origin, target, recurse, into_folder=dest.endswith("/"))
            return True
        self._prepare(origin, target, recurse, into_folder=dest.endswith("/"))
        if origin.is_dir():
            shutil.copytree(origin, target, dirs_exist_ok=True)
        else:
            shutil.copy(origin, target)
        return True

    def mv(self, source: str, dest: str, recurse: bool = False) -> bool:
        origin, target = self._find(source), self._find(dest)
        if isinstance(origin, str) or isinstance(target, str):
            return self.cp(source, dest, recurse) and self.rm(source, recurse)
        self._prepare(origin, target, recurse, into_folder=dest.endswith("/"))
        shutil.move(origin, target)
        return True

    def _prepare(self, origin: Path, target: Path, recurse: bool, into_folder: bool) -> None:
        _require_recursion(origin, origin.is_dir(), recurse)
        (target if into_folder and origin.is_file() else target.parent).mkdir(parents=True, exist_ok=True)

    def _copy_stored(self, origin: Path | str, target: Path | str, recurse: bool, into_folder: bool) -> None:
        origin, target = (place if isinstance(place, str) else str(place.absolute()) for place in (origin, target))
        source, there = self._require(origin), self._stored.status(target)
        _require_recursion(origin, source.is_folder, recurse)
        if not source.is_folder and (into_folder or (there and there.is_folder)):
            target += "/" + source.name
        if (target + "/").startswith(source.path + "/"):
            raise OSError(f"{origin} cannot be copied onto or into itself.")
        self._stored.copy(source, target)


def _require_recursion(path: Path | str, is_folder: bool, recurse: bool) -> None:
    if is_folder and not recurse:
        raise IsADirectoryError(f"{path} is a folder. Pass recurse=True to take all that is in it.")


class Widgets:
    """A widget has the value that the notebook was given, or else its default."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = dict(values)
        self._given = set(values)

    def text(self, name: str, defaultValue: str = "", *args: Any, **kwargs: Any) -> None:
        self.values.setdefault(name, defaultValue)

    dropdown = combobox = multiselect = text

    def get(self, name: str) -> str:
        if name not in self.values:
            raise KeyError(f"There is no widget {name}. Define it, or pass {name}=VALUE after the notebook.")
        return self.values[name]

    def getArgument(self, name: str, defaultValue: str | None = None) -> str:
        return self.get(name) if defaultValue is None else self.values.get(name, defaultValue)

    def getAll(self) -> dict[str, str]:
        return dict(self.values)

    def remove(self, name: str) -> None:
        if name not in self._given:
            self.values.pop(name, None)

    def removeAll(self) -> None:
        for name in list(self.values):
            self.remove(name)


class NotebookExit(BaseException):
    def __init__(self, value: str) -> None:
        self.value = value


class Notebooks:
    def __init__(self, run: RunNotebook) -> None:
        self._run = run

    def run(self, path: str, timeout_seconds: int = 0, arguments: Mapping[str, str] | None = None) -> str | None:
        return self._run(path, arguments or {})

    def exit(self, value: object = "") -> NoReturn:
        raise NotebookExit(str(value))


class DBUtils:
    def __init__(self, spark: SparkSession, widgets: Mapping[str, str], run_notebook: RunNotebook) -> None:
        self.fs = FileSystem(spark)
        self.widgets = Widgets(widgets)
        self.notebook = Notebooks(run_notebook)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"Lochan does not support dbutils.{name}; it has fs, widgets and notebook.")
