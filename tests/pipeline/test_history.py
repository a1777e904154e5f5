"""Undo, runs that meet, `--watch`, and the records of runs."""

import json
import subprocess

from harness import LOCHAN
from pipeline.files import Folder
from pipeline.runs import ORDERS, land, orders, states


def undo(folder):
    done = folder.lake.run("undo", folder.path)
    assert done.returncode == 0, done.stderr
    return done.stdout


def status(folder):
    return json.loads(folder.lake.run("status", folder.path, "--format", "json").stdout)


def contents(folder):
    return [folder.rows(f"TABLE {name}") for name in ("bronze", "bronze_quarantine", "silver_quarantine", "gold")]


def start(folder, *flags):
    command = [LOCHAN, "run", folder.path, *flags]
    return subprocess.Popen(command, env=folder.lake.environment, stdout=subprocess.PIPE, text=True)


def test_undo_goes_back_run_by_run_and_the_inputs_are_taken_again(project):
    orders(project).run()
    first = contents(project)
    land(project, "2", "5,b,5", "six,b,6", "7,c,-7")
    project.run()
    second = contents(project)
    project.run()

    assert "Run 2 of test is undone." in undo(project)
    assert contents(project) == first
    assert len(project.lake.rows("DESCRIBE HISTORY bronze")) == 3
    assert project.run()["gold"]["method"] == "incremental"
    assert contents(project) == second

    undo(project)
    assert "Run 1 of test is undone." in undo(project)
    assert contents(project) == [[]] * 4
    assert "no run to undo" in project.lake.run("undo", project.path).stderr
    project.run()
    assert contents(project) == second


def test_undo_brings_back_columns_and_leaves_nothing_to_do(project):
    orders(project).run()
    project.write("code/orders.sql", ORDERS.replace("sum(amount) AS total", "count(*) AS n, max(id) AS last"))
    project.run("--full-refresh-all")
    undo(project)
    assert project.rows("SELECT total FROM gold") == ["10", "20"]
    project.write("code/orders.sql", ORDERS)
    assert set(states(project.run()).values()) == {"skipped"}
    land(project, "2", "5,b,5")
    project.run()
    assert project.rows("TABLE gold") == ["a 10", "b 25"]


def test_runs_at_once_take_each_file_once(project):
    orders(project)
    for step in range(2):
        land(project, f"more{step}", f"{10 + step},c,1")
        runs = [start(project) for _ in range(3)]
        outputs = [run.communicate()[0] for run in runs]
        assert [run.returncode for run in runs] == [0, 0, 0]
        assert sum("succeeded" in output for output in outputs) == 1
    assert project.rows("SELECT id FROM bronze") == ["1", "10", "11", "2", "3"]
    assert project.rows("TABLE gold") == ["a 10", "b 20", "c 2"]


def test_watch_follows_files_and_the_definition_and_outlives_a_failure(lake):
    folder = orders(Folder(lake))
    watch = start(folder, "--watch", "--format", "json")
    try:
        assert json.loads(watch.stdout.readline())["run"] == 1
        land(folder, "2", "5,b,5")
        assert json.loads(watch.stdout.readline())["state"] == "succeeded"
        assert folder.rows("TABLE gold") == ["a 10", "b 25"]
        folder.write("code/orders.sql", ORDERS.replace("sum(", "smu("))
        assert "smu" in json.loads(watch.stdout.readline())["error"]
        folder.write("code/orders.sql", ORDERS.replace("sum(", "max("))
        assert json.loads(watch.stdout.readline())["state"] == "succeeded"
        assert folder.rows("TABLE gold") == ["a 10", "b 20"]
        watch.terminate()
        assert watch.wait() == 0
    finally:
        watch.kill()
        watch.communicate()


def test_status_and_the_tables_of_records(lake):
    folder = orders(Folder(lake))
    assert "has not run" in lake.run("status", folder.path).stderr
    folder.write("code/more.sql", "CREATE MATERIALIZED VIEW v (CONSTRAINT big EXPECT (total > 15)) AS TABLE gold")
    folder.run()
    assert status(folder) == folder.report
    folder.run()
    assert "4 read - 1 quarantined = 3 written" in lake.run("status", folder.path).stdout
    folder.write("code/check.sql", "CREATE CHECK never AS SELECT 1")
    folder.error()
    assert status(folder)["checks"] == [{"name": "never", "origin": "code/check.sql:1", "state": "failed"}]

    runs = "SELECT run, state, error LIKE '%never%' FROM lochan.runs"
    assert folder.rows(runs) == ["1 succeeded None", "2 succeeded None", "3 failed true"]
    tables = "SELECT run, state, rows_written FROM lochan.run_tables WHERE table_name = 'default.silver'"
    assert folder.rows(tables) == ["1 updated 2", "2 skipped None", "3 skipped None"]
    losses = "SELECT table_name, cause, row_count FROM lochan.run_ledger WHERE sign * row_count < 0"
    assert folder.rows(losses) == ["default.bronze unreadable 1", "default.silver expectation 1"]
    assert folder.rows("SELECT rule, violations FROM lochan.run_rules") == ["big 1", "positive 1"]
    assert folder.rows("SELECT run, table_name, kind FROM lochan.run_warnings") == ["1 default.v expectation"]


def test_state_that_is_newer_or_damaged_is_refused(lake):
    folder = orders(Folder(lake))
    folder.run()
    (entry,) = (lake.path / ".lochan/pipelines/test/journal").iterdir()
    text = entry.read_text()
    entry.write_text(text.replace('"format_version":1', '"format_version":2'))
    assert "Upgrade Lochan" in folder.error()
    entry.write_text(text[:100])
    assert "PIPELINE_STATE_DAMAGED" in folder.error()
    assert folder.rows("SELECT count(*) FROM bronze") == ["3"]
