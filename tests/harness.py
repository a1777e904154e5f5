"""Runs the built program for tests."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
LOCHAN = Path(os.environ.get("LOCHAN", ROOT / "build/bin/lochan")).absolute()


class Lake:
    def __init__(self, path):
        self.path = Path(path)
        self.environment = {**os.environ, "LOCHAN": str(LOCHAN), "LOCHAN_LAKE": str(path), "TZ": "UTC"}

    def run(self, *arguments, **options):
        """The finished process, with its output as text."""
        command = [LOCHAN, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=600, **options)

    def answers(self, script):
        """What `--format results` gives for each statement, failed or not."""
        done = self.run("sql", "--format", "results", "--keep-going", input=script)
        assert done.returncode in (0, 1), f"exit status {done.returncode}\n{done.stdout[-500:]}\n{done.stderr}"
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def rows(self, script):
        """The last statement's rows, as text. No statement may fail."""
        answers = self.answers(script)
        for answer in answers:
            assert "error" not in answer, answer["error"]["message"]
        return answers[-1]["rows"]
