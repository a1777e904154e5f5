"""Starts the Spark Connect server as a child that ends with this process."""

import atexit
import functools
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

PACKAGES = Path(__file__).resolve().parent.parent


def find_program() -> str:
    """LOCHAN_SERVER, else the one in this Python environment, in this source tree's build, or on PATH."""
    folders = [Path(sys.executable).parent, PACKAGES.parent / "build" / "bin", *os.get_exec_path()]
    found = os.environ.get("LOCHAN_SERVER") or shutil.which("lochan-server", path=os.pathsep.join(map(str, folders)))
    if not found:
        raise FileNotFoundError("The program lochan-server is missing. Build it with `make`, or set LOCHAN_SERVER.")
    return found


def absolute_lake(lake: str | os.PathLike[str]) -> str:
    return os.fspath(lake) if "://" in os.fspath(lake) else os.path.abspath(lake)


class Server:
    """A server that is starting or running. Making one does not wait for it."""

    def __init__(self, lake: str | os.PathLike[str]) -> None:
        self._lifeline, theirs = socket.socketpair()
        paths = [str(PACKAGES), *filter(None, [os.environ.get("PYTHONPATH")])]
        with theirs:
            self.process = subprocess.Popen(
                [find_program(), absolute_lake(lake), "0", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env={**os.environ, "LOCHAN_PYTHON": sys.executable, "PYTHONPATH": os.pathsep.join(paths)},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C should cancel a query, not end the server
            )

    @functools.cached_property
    def address(self) -> str:
        """`sc://localhost:PORT/;token=...`, once the server listens."""
        with self._lifeline.makefile() as lines:
            address = lines.readline().strip()
        if not address:
            raise RuntimeError(f"Lochan's server did not start: it ended with status {self.process.wait()}.")
        return address

    def stop(self) -> None:
        self._lifeline.close()
        self.process.terminate()
        self.process.wait()


@functools.cache
def shared() -> Server:
    """The one server of this process."""
    server = Server(os.environ.get("LOCHAN_LAKE") or "lake")
    atexit.register(server.stop)
    return server
