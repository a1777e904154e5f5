"""The parts of Databricks' `dbutils` that make sense on one machine."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from pyspark.sql import SparkSession

from lochan.volumes import local_path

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
    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark

    def _local(self, path: str) -> Path:
        if "://" in path and not path.startswith("file:"):
            raise NotImplementedError(f"Lochan's dbutils.fs works on local paths and volumes only, not on {path}.")
        return Path(local_path(self._spark, path))

    def ls(self, dir: str) -> list[FileInfo]:
        def info(file: Path, path: str) -> FileInfo:
            status, slash = file.stat(), "/" * file.is_dir()
            return FileInfo(
                path + slash, file.name + slash, 0 if slash else status.st_size, status.st_mtime_ns // 10**6
            )

        local = self._local(dir)
        if local.is_file():
            return [info(local, dir)]
        return [info(file, f"{dir.rstrip('/')}/{file.name}") for file in sorted(local.iterdir())]

    def mkdirs(self, dir: str) -> bool:
        self._local(dir).mkdir(parents=True, exist_ok=True)
        return True

    def head(self, file: str, max_bytes: int = 65536) -> str:
        with self._local(file).open("rb") as content:
            return content.read(max_bytes).decode(errors="replace")

    def put(self, file: str, contents: str, overwrite: bool = False) -> bool:
        local = self._local(file)
        local.parent.mkdir(parents=True, exist_ok=True)
        with local.open("wb" if overwrite else "xb") as content:
            content.write(contents.encode())
        return True

    def rm(self, dir: str, recurse: bool = False) -> bool:
        """False if there was nothing to remove."""
        local = self._local(dir)
        if not os.path.lexists(local):
            return False
        if local.is_symlink() or not local.is_dir():
            local.unlink()
        elif recurse:
            shutil.rmtree(local)
        else:
            local.rmdir()
        return True

    def cp(self, source: str, dest: str, recurse: bool = False) -> bool:
        origin, target = self._endpoints(source, dest, recurse)
        if origin.is_dir():
            shutil.copytree(origin, target, dirs_exist_ok=True)
        else:
            shutil.copy(origin, target)
        return True

    def mv(self, source: str, dest: str, recurse: bool = False) -> bool:
        shutil.move(*self._endpoints(source, dest, recurse))
        return True

    def _endpoints(self, source: str, dest: str, recurse: bool) -> tuple[Path, Path]:
        origin, target = self._local(source), self._local(dest)
        if origin.is_dir() and not recurse:
            raise IsADirectoryError(f"{source} is a folder. Pass recurse=True to take all that is in it.")
        (target if dest.endswith("/") and origin.is_file() else target.parent).mkdir(parents=True, exist_ok=True)
        return origin, target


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
