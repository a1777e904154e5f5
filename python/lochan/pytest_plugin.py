"""The fixture `spark`. `lochan submit -m pytest` loads it; elsewhere, use `pytest -p lochan.pytest_plugin`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

import lochan

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


@pytest.fixture
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator["SparkSession"]:
    """A session of its own on an empty lake. All share one server."""
    session = lochan.session(tmp_path_factory.mktemp("lake"))
    yield session
    session.stop()
