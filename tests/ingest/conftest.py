import re

import pytest


class Ingest:
    """Writes files into a folder, and loads them into the table `t`."""

    def __init__(self, lake, folder):
        self.lake = lake
        self.folder = folder

    def write(self, content, name="data.csv"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, path, *flags):
        """The numbers loaded and quarantined."""
        done = self.lake.run("ingest", path, "--table", "t", *flags)
        assert done.returncode == 0, done.stderr
        self.notes = done.stderr
        equation = re.search(r"(\d+) records read = (\d+) loaded \+ (\d+) quarantined", done.stdout)
        read, loaded, quarantined = map(int, equation.groups())
        assert read == loaded + quarantined
        return loaded, quarantined

    def refusal(self, path, *flags):
        done = self.lake.run("ingest", path, "--table", "t", *flags)
        assert done.returncode == 1, done.stdout + done.stderr
        return done.stderr

    def table(self):
        """Each column's type by name, and the rows."""
        (answer,) = self.lake.answers("SELECT * FROM t ORDER BY ALL;")
        return {column["name"]: column["type"] for column in answer["columns"]}, answer["rows"]

    def quarantine(self):
        return self.lake.rows("SELECT line, raw FROM t_quarantine ORDER BY line;")


@pytest.fixture
def ingest(lake, tmp_path):
    return Ingest(lake, tmp_path)
