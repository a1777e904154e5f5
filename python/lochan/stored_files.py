"""Files on S3, which Python reaches through the server, with the session's settings."""

import json
from typing import Any, NamedTuple, cast

from google.protobuf.any_pb2 import Any as Extension
from pyspark.sql import SparkSession
from pyspark.sql.connect.proto import Command
from pyspark.sql.connect.session import SparkSession as ConnectSession


class Status(NamedTuple):
    path: str
    size: int
    modified_ms: int
    is_folder: bool

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class StoredFiles:
    def __init__(self, spark: SparkSession) -> None:
        self._client = cast(ConnectSession, spark).client

    def _bytes(self, action: str, path: str, **arguments: object) -> bytes:
        call = json.dumps({"action": action, "path": path, **arguments})
        command = Command(extension=Extension(type_url="lochan/FileCall", value=call.encode()))
        result = self._client.execute_command(command)[1]["sql_command_result"]
        return cast(bytes, result.local_relation.data)

    def _call(self, action: str, path: str, **arguments: object) -> Any:
        return json.loads(self._bytes(action, path, **arguments))

    def resolve(self, path: str) -> str:
        """Where the session takes a path to be: on this machine, or at an `s3://` path."""
        return cast(str, self._call("resolve", path))

    def status(self, path: str) -> Status | None:
        found = self._call("stat", path)
        return found and Status(*found)

    def children(self, folder: str) -> list[Status]:
        return [Status(*child) for child in self._call("list", folder)]

    def read(self, path: str, length: int) -> bytes:
        return self._bytes("read", path, length=length)

    def write(self, path: str, text: str, overwrite: bool) -> None:
        if self._call("replace" if overwrite else "create", path, text=text) is False:
            raise FileExistsError(f"{path} exists. Pass overwrite=True to replace it.")

    def remove(self, path: str) -> None:
        """With all that it holds."""
        self._call("remove", path)

    def copy(self, source: Status, target: str) -> None:
        """With all that it holds. Either side may be on this machine."""
        if not source.is_folder:
            self._call("copy", source.path, target=target)
            return
        for child in self.children(source.path):
            self.copy(child, f"{target}/{child.name}")
