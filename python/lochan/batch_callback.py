"""Runs `foreachBatch` functions in the program's own process, as classic Spark does.

Spark Connect would pickle them for a worker, where they could neither use `spark` nor change the program's variables.
"""

import atexit
import contextlib
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable
from typing import Any

from pyspark.sql.connect.session import SparkSession

from lochan.wire import Channel

BatchFunction = Callable[[Any, int], Any]


def run_batch(session: SparkSession, function: BatchFunction, frame_id: bytes, number: bytes) -> None:
    SparkSession._active_session.session = session
    function(session._create_remote_dataframe(frame_id.decode()), int(number))


def register(session: SparkSession, function: BatchFunction) -> bytes:
    """Listens for batches, and returns what to send the server in place of the pickled function."""
    folder = tempfile.mkdtemp(prefix="lochan-")  # only this user may enter it
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/batches")
    listener.listen()
    threading.Thread(target=_serve, args=(listener, session, function), daemon=True).start()
    return f"lochan-callback:{folder}/batches".encode()


def _serve(listener: socket.socket, session: SparkSession, function: BatchFunction) -> None:
    while True:
        # The server hangs up if the stream is stopped meanwhile.
        with contextlib.closing(Channel(listener.accept()[0])) as channel, contextlib.suppress(EOFError, OSError):
            *_, frame_id, number = channel.receive()
            try:
                run_batch(session, function, frame_id, number)
            except BaseException as error:
                channel.send_error(error)
            else:
                channel.send(b"done")
