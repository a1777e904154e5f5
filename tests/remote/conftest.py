import subprocess

import pytest
from harness import LOCHAN
from remote.twins import Twins


@pytest.fixture(scope="session")
def remote_address(tmp_path_factory):
    """`lochan serve`, standing in for Spark; tests/interop/test_remote.py runs the same tests on a cluster."""
    command = [LOCHAN, "--lake", tmp_path_factory.mktemp("stand-in"), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def twins(tmp_path, remote_address):
    return Twins(tmp_path, remote_address)
