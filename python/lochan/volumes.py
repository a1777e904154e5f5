"""Databricks' paths on this machine."""

import builtins
import functools
import io
import os
from collections.abc import Callable
from typing import Any

from pyspark.sql import SparkSession

PREFIX = "/Volumes/"


def local_path(spark: SparkSession, path: str) -> str:
    """Where a path that Spark would take is on disk: `/Volumes/catalog/schema/volume/...`, `dbfs:` or `file:`."""
    path = path.removeprefix("dbfs:").removeprefix("file://").removeprefix("file:")
    parts = path.removeprefix(PREFIX).split("/", 3)
    if not path.startswith(PREFIX) or len(parts) < 3:
        return path
    name = ".".join("`" + part.replace("`", "``") + "`" for part in parts[:3])
    location: str = spark.sql(f"DESCRIBE VOLUME {name}").collect()[0]["storage_location"]
    return os.path.join(location.removeprefix("file:"), *parts[3:])


def mount() -> None:
    """Lets Python's own file functions, and so pandas and pathlib, take `/Volumes` paths as they do on Databricks."""
    builtins.open = io.open = _taking_volumes(io.open)
    for name in ("stat", "listdir", "scandir", "mkdir", "makedirs", "remove", "unlink", "rmdir"):
        original = getattr(os, name)
        setattr(os, name, _taking_volumes(original))
        for capability in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in capability:
                capability.add(getattr(os, name))


def _taking_volumes(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], str | os.PathLike) and os.fsdecode(args[0]).startswith(PREFIX):
            args = (local_path(SparkSession.active(), os.fsdecode(args[0])), *args[1:])
        return function(*args, **kwargs)

    return wrapper
