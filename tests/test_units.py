import subprocess

import pytest
from harness import LOCHAN, ROOT

PARTS = sorted({source.parent.name for source in (ROOT / "tests/unit").glob("*/*.cpp")})


@pytest.mark.parametrize("part", PARTS)
def test_part(part):
    program = LOCHAN.parent.parent / "tests" / f"test_{part}"
    done = subprocess.run([program, "--gtest_brief=1"], capture_output=True, text=True, errors="replace", timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
