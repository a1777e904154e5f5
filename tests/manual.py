"""Finds the examples in a page of the manual, and runs them as a reader would."""

import os
import re
import subprocess

from harness import LOCHAN

RUNNABLE = ("sh", "console", "sql")


def examples(page):
    """Pairs of a language and the text of a block."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"))


def shell(script, lake, folder):
    environment = {**lake.environment, "PATH": f"{LOCHAN.parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_example(language, text, lake, folder):
    """In a `console` block, each command must print what follows it. There, … stands for any text."""
    if language == "sql":
        done = lake.run("sql", input=text, cwd=folder)
        assert done.returncode == 0, done.stderr
    elif language == "sh":
        shell(text, lake, folder)
    else:
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
            printed, shown = shell(command, lake, folder).strip(), shown.strip()
            if not re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed, re.S):
                raise AssertionError(f"{command}\nprinted\n{printed}\nwhere the page shows\n{shown}")
