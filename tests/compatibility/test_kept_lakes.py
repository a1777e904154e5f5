"""Each folder in kept/ holds a lake as that release left it. Never make one anew: add a folder for the next release.

A lake was made in /tmp/kept, by `lochan sql -f tables.sql` and then one `lochan run` for each file in landing/.
"""

import json
import shutil
from pathlib import Path

import pytest
from harness import Lake

RELEASES = sorted((Path(__file__).parent / "kept").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def lake(request, tmp_path):
    return Lake(shutil.copytree(request.param, tmp_path / "kept") / "lake")


def succeed(lake, *arguments):
    done = lake.run(*arguments, cwd=lake.path.parent)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("table", ["d", "i", "i3"])
def test_a_table_opens_and_continues(lake, table):
    rows = f"SELECT n, p FROM {table} ORDER BY n"
    assert lake.rows(rows) == [["1", "a"], ["3", "b"]]
    first = [row[0] for row in lake.rows(f"DESCRIBE HISTORY {table}") if "WRITE" in row][-1]
    assert lake.rows(f"SELECT id FROM {table} VERSION AS OF {first} ORDER BY id") == [["1"], ["2"], ["3"]]
    lake.rows(f"""INSERT INTO {table} VALUES (4, 'a'); DELETE FROM {table} WHERE n = 3; OPTIMIZE {table};
        SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM {table} RETAIN 0 HOURS""")
    moved = Lake(lake.path.rename(lake.path.with_name("moved again")))
    assert moved.rows(rows) == [["1", "a"], ["4", "a"]]
    succeed(moved, "check")


def test_the_catalogs_records_open(lake):
    assert lake.rows("SELECT n FROM doubled ORDER BY n") == [["2"], ["6"]]
    assert lake.rows("INSERT INTO plain VALUES (4, 'c'); SELECT sum(id) FROM plain") == [["10"]]


def pipeline_rows(lake):
    queries = """SELECT count(*) FROM flow.events; SELECT id, amount FROM flow.totals ORDER BY id;
        SELECT id, amount FROM flow.latest ORDER BY id"""
    return [" ".join(":".join(row) for row in answer["rows"]) for answer in lake.answers(queries)]


def test_the_pipeline_goes_on_from_where_it_was(lake):
    kept = ["4", "1:15 2:20", "1:5 2:20 3:-1"]
    assert pipeline_rows(lake) == kept
    assert json.loads(succeed(lake, "status", "--format", "json"))["run"] == 2
    (lake.path.parent / "landing/3.csv").write_text("id,step,amount\n1,2,100\n3,2,4\n")
    succeed(lake, "run")
    assert pipeline_rows(lake) == ["6", "1:115 2:20 3:3", "1:5 2:20 3:4"]
    assert lake.rows("SELECT raw FROM flow.events_quarantine") == [["bad"]]
    succeed(lake, "undo")
    assert pipeline_rows(lake) == kept
    succeed(lake, "undo")
    assert pipeline_rows(lake) == ["2", "1:10 2:20", "1:10 2:20"]
    succeed(lake, "check")
