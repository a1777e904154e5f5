import subprocess
import sys

import pytest


@pytest.mark.parametrize("folder", ["tutorials", "reported"])
def test_cases_recorded_from_spark(folder, shared, lake):
    command = [sys.executable, shared / "cases/check", shared / "cases" / folder]
    done = subprocess.run(command, env=lake.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
