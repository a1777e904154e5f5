import json
import subprocess

import pytest
from harness import LOCHAN, ROOT

QUERY = """SELECT * FROM VALUES (1, 'a,"b"', 1.50), (2, NULL, NULL) t(n, s, d)"""
OUTPUTS = {
    "table": "+---+-----+----+\n|n  |s    |d   |\n+---+-----+----+\n"
    '|1  |a,"b"|1.50|\n|2  |NULL |NULL|\n+---+-----+----+\n',
    "csv": 'n,s,d\n1,"a,""b""",1.50\n2,,\n',
    "json": '{"n":1,"s":"a,\\"b\\"","d":1.50}\n{"n":2,"s":null,"d":null}\n',
}


@pytest.mark.parametrize("output_format", OUTPUTS)
def test_formats(lake, output_format):
    done = lake.run("sql", "-e", QUERY, "--format", output_format)
    assert (done.returncode, done.stdout, done.stderr) == (0, OUTPUTS[output_format], "")


def test_results_has_one_line_for_each_statement(lake):
    done = lake.run("sql", "-e", "CREATE SCHEMA s; SELECT nope; SELECT 1.5 AS n", "--format=results", "--keep-going")
    created, failed, selected = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert created == {"columns": [], "rows": []}
    assert failed["error"]["class"].startswith("UNRESOLVED_COLUMN")
    assert selected == {"columns": [{"name": "n", "type": "decimal(2,1)"}], "rows": [["1.5"]]}


def test_an_error_shows_its_spot_and_stops_the_script(lake, tmp_path):
    script = tmp_path / "script.sql"
    script.write_bytes(
        b"\xef\xbb\xbfSELECT 1;\r\n\r\nSELECT amuont\r\nFROM VALUES (1) t(amount);\r\nSELECT 'later';\r\n"
    )
    done = lake.run("sql", "-f", script)
    assert done.returncode == 1
    assert done.stderr.startswith("[UNRESOLVED_COLUMN.WITH_SUGGESTION]")
    assert all(part in done.stderr for part in ("`amount`", "line 3", "SELECT amuont", "^^^^^^"))
    assert "later" not in done.stdout


def test_scripts_run_in_the_order_given(lake, tmp_path):
    (tmp_path / "script.sql").write_text("SELECT 2 AS n")
    done = lake.run("sql", "--format=json", "-e", "SELECT 1 AS n", "-f", tmp_path / "script.sql", "-e", "SELECT 3 AS n")
    assert done.stdout.split() == ['{"n":1}', '{"n":2}', '{"n":3}']


def test_a_missing_script_changes_nothing(lake):
    done = lake.run("sql", "-e", "CREATE SCHEMA s", "-f", "missing.sql")
    assert (done.returncode, lake.path.exists()) == (1, False)
    assert "missing.sql" in done.stderr


@pytest.mark.parametrize("arguments", [[], ["sql", "--format", "xml"], ["nonsense"], ["ingest"]])
def test_wrong_usage(lake, arguments):
    assert lake.run(*arguments).returncode == 2


def test_the_lake_option_goes_before_the_variable(lake, tmp_path):
    assert lake.run("sql", "--lake", tmp_path / "other", "-e", "CREATE TABLE t (n INT)").returncode == 0
    assert (tmp_path / "other/default/t/_delta_log").is_dir()
    assert not lake.path.exists()


def test_the_demo_restores_what_it_deleted(lake):
    demo = ["sh", ROOT / "examples/demo/run.sh", LOCHAN, lake.path]
    subprocess.run(demo, env=lake.environment, check=True, capture_output=True)
    counts = [lake.rows(f"SELECT count(*) FROM silver.rides VERSION AS OF {version}") for version in range(3)]
    assert counts == [[["19"]], [["0"]], [["19"]]]
