"""Writes the descriptors of Spark Connect's and Delta Connect's messages, as the clients hold them, for embedding.

Usage: connect_descriptors.py OUTPUT. The output is a serialised FileDescriptorSet as a list of C++ byte values.
"""

import sys
from pathlib import Path
from typing import Any

from delta.connect.proto import commands_pb2, relations_pb2
from google.protobuf import descriptor_pb2
from google.rpc import error_details_pb2, status_pb2
from pyspark.sql.connect.proto import base_pb2


def add_with_dependencies(file: Any, files: descriptor_pb2.FileDescriptorSet) -> None:
    if all(known.name != file.name for known in files.file):
        for dependency in file.dependencies:
            add_with_dependencies(dependency, files)
        files.file.add().ParseFromString(file.serialized_pb)


def main() -> None:
    files = descriptor_pb2.FileDescriptorSet()
    for module in (base_pb2, commands_pb2, relations_pb2, status_pb2, error_details_pb2):
        add_with_dependencies(module.DESCRIPTOR, files)
    Path(sys.argv[1]).write_text(",".join(map(str, files.SerializeToString())) + "\n")


if __name__ == "__main__":
    main()
