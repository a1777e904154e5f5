"""Replays the seeds, and the inputs with which fuzzing has found a fault."""

import subprocess

import pytest
from fuzz.run import CORPUS, TARGETS
from harness import LOCHAN


@pytest.mark.parametrize("target", TARGETS)
def test_corpus(target):
    command = [LOCHAN.parent.parent / f"tests/fuzz_{target}", *sorted((CORPUS / target).iterdir())]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]
