"""Compares the files in recorded/ with the answers that Spark gave."""

import json
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("recorded/*.py")), ids=lambda path: path.stem)
def test_gives_sparks_answers(path, spark, tmp_path):
    answers = runpy.run_path(str(HERE / "transcript.py"))["answers"](path, spark, tmp_path)
    expected = map(json.loads, path.with_suffix(".expected").read_text(encoding="utf-8").splitlines())
    differences = [
        f"{source}\n  Spark:  {wanted}\n  Lochan: {got}"
        for (source, got), wanted in zip(answers, expected, strict=True)
        if got != wanted
    ]
    assert not differences, "\n".join(differences)
