import json

import pytest


class Books:
    """Writes tables with the ledger on, and reads their accounts back."""

    def __init__(self, lake):
        self.lake = lake

    def output(self, *arguments):
        done = self.lake.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, script):
        """What is printed beside the results."""
        done = self.lake.run("sql", "--ledger", input=script)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def record(self, table):
        return json.loads(self.output("ledger", table, "--format", "json"))

    def ledger(self, table):
        ledger = self.record(table)["ledger"]
        assert ledger["balanced"], ledger
        return ledger

    def figures(self, table):
        """The text and rows of each figure that has any."""
        steps = self.ledger(table)["steps"]
        return [(figure["text"], figure["rows"]) for step in steps for figure in step["figures"] if figure["rows"]]

    def shown(self, table, cause):
        lines = self.output("ledger", table, "--show", cause, "--format", "json").splitlines()
        return [json.loads(line) for line in lines]


@pytest.fixture
def books(lake):
    return Books(lake)
