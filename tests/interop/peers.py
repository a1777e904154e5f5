"""Starts the other engines, each in its own Python."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

PEERS = Path(os.environ.get("LOCHAN_PEERS", Path.home() / ".cache/lochan-peers"))


def peer_python(environment):
    python = PEERS / environment / "bin/python"
    if not python.exists():
        pytest.skip(f"needs the peers in {python}; set LOCHAN_PEERS")
    return python


@contextmanager
def start_peer(environment, name, folder):
    """Gives a function that calls a method of the peer; see peer.py."""
    command = [peer_python(environment), Path(__file__).with_name("peer.py"), name, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder) as process:

        def call(*request):
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["value"]

        yield call
