"""Lochan from Python: PySpark sessions on a lake, with no JVM."""

from __future__ import annotations

import importlib.util
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

__all__ = ["session"]

# The wheel's copy of `delta`. It goes last, so that an installed delta-spark is found first.
_BUNDLED = os.path.join(os.path.dirname(__file__), "_bundled")
if os.path.isdir(_BUNDLED):
    sys.path.append(_BUNDLED)


def session(lake: str | os.PathLike[str] | None = None) -> SparkSession:
    """Makes a new SparkSession on the folder `lake` (else LOCHAN_LAKE, else ./lake), and makes it the active one.

    The first call starts a server, which ends with this process.
    """
    from lochan import server

    running = server.shared()  # starts while PySpark is imported
    # Under `python -c`, importing PySpark looks for this.
    if (pyspark := importlib.util.find_spec("pyspark")) and pyspark.origin:
        os.environ.setdefault("SPARK_HOME", os.path.dirname(pyspark.origin))
    from lochan import client

    client.adapt(running)
    return client.new_session(lake)
