"""A pipeline's folder, for tests of what its files may say."""

import json
import textwrap

SPEC = """\
name: test
storage: storage
libraries:
  - glob:
      include: code/**
"""


class Folder:
    def __init__(self, lake, spec=SPEC):
        self.lake = lake
        self.path = lake.path.parent / "project"
        self.write("spark-pipeline.yml", spec)

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip("\n"))

    def run(self, *flags):
        """Each table's part of the report, by the last part of its name."""
        done = self.lake.run("run", self.path, "--format", "json", *flags)
        assert done.returncode == 0, done.stderr
        self.report = json.loads(done.stdout)
        return {table["name"].split(".")[-1]: table for table in self.report["tables"]}

    def error(self):
        done = self.lake.run("run", self.path)
        assert done.returncode == 1, done.stdout + done.stderr
        return done.stdout + done.stderr

    def rows(self, query):
        """In order, each as one text."""
        return sorted(" ".join(map(str, row)) for row in self.lake.rows(query))
