"""One pipeline in two lakes: one that always runs here, and one that may run on Spark. They must stay alike."""

import json
import shutil

from answers import assert_same_rows
from harness import Lake

SPEC = """name: twin
storage: state
libraries:
  - glob: {{include: transformations/**}}
configuration:
  spark.sql.sources.default: {format}
"""


def without_versions(value):
    """A report's part, without its lineage and what differs between any two lakes."""
    if isinstance(value, list):
        return [without_versions(item) for item in value]
    if not isinstance(value, dict):
        return value
    particular = {"location", "version", "started_ms", "ended_ms", "lineage"}
    return {key: without_versions(item) for key, item in value.items() if key not in particular}


class Twins:
    def __init__(self, folder, address):
        self.address = address
        self.folder = "project"
        self.landing = folder / "landing"
        self.here = Lake(folder / "here/lake")
        self.there = Lake(folder / "there/lake")
        self.landing.mkdir()

    def project(self, lake):
        return lake.path.parent / self.folder

    def define(self, text, table_format="delta", name="tables.sql"):
        """`LANDING` in the text stands for the folder that `land` writes to."""
        for lake in self.here, self.there:
            (self.project(lake) / "transformations").mkdir(parents=True, exist_ok=True)
            (self.project(lake) / "spark-pipeline.yml").write_text(SPEC.format(format=table_format))
            (self.project(lake) / "transformations" / name).write_text(text.replace("LANDING", str(self.landing)))

    def copy(self, project):
        for lake in self.here, self.there:
            shutil.copytree(project, self.project(lake))

    def land(self, name, content):
        path = self.landing / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def sql(self, script):
        for lake in self.here, self.there:
            lake.rows(script)

    def attempt(self, *flags):
        """A run of the second lake on Spark, which may fail."""
        return self.there.run("run", self.project(self.there), "--remote", self.address, *flags)

    def status(self, lake):
        return json.loads(lake.run("status", self.project(lake), "--format", "json").stdout)

    def run(self, on_spark=True, command="run", same_ledgers=True):
        """Runs both, checks that they agree, and gives the second lake's tables by name, as its report has them."""
        for lake in self.here, self.there:
            flags = ["--remote", self.address] if lake is self.there and on_spark else []
            done = lake.run(command, self.project(lake), *flags)
            assert done.returncode == 0, done.stdout + done.stderr
        ours, theirs = self.status(self.here), self.status(self.there)
        assert theirs["executor"] == (self.address.partition("/;")[0] if on_spark else "local")
        assert not list(self.there.path.glob(".lochan/scratch/*"))
        self.assert_same_tables([table for table in ours["tables"] if table["location"]])
        if same_ledgers:
            for key in "tables", "checks", "warnings":
                for our, their in zip(ours[key], theirs[key], strict=True):
                    assert self.portable(their, self.there) == self.portable(our, self.here)
        return {table["name"].removeprefix("default."): table for table in theirs["tables"]}

    def portable(self, part, lake):
        return json.loads(json.dumps(without_versions(part)).replace(str(lake.path.parent), ""))

    def assert_same_tables(self, tables):
        queries = [f"SELECT * FROM {table['name']};" for table in tables]
        # Only a rule's quarantine has no file, and its reason is the rule's name.
        queries += [
            f"SELECT source_file, raw, if(source_file IS NULL, reason, left(reason, 0)) FROM {table['quarantine']};"
            for table in tables
            if table["quarantine"]
        ]
        script = "\n".join(queries)
        for query, ours, theirs in zip(queries, self.here.answers(script), self.there.answers(script), strict=True):
            assert "error" not in ours, ours
            assert theirs.get("columns") == ours["columns"], query
            assert_same_rows(self.in_order(theirs, self.there), self.in_order(ours, self.here), ours["columns"])

    def in_order(self, answer, lake):
        inexact = [column["type"] in ("double", "float") for column in answer["columns"]]

        def key(row):
            return [f"{float(v):.6g}" if v and rough else json.dumps(v) for v, rough in zip(row, inexact, strict=True)]

        return sorted(self.portable(answer["rows"], lake), key=key)
