"""What upkeep does to a Delta table's files, which SQL answers alone do not show."""

import json
from concurrent.futures import ThreadPoolExecutor

GRID = "SELECT id % 128 AS x, id DIV 128 AS y, md5(CAST(id AS STRING)) AS filler FROM range(16384) ORDER BY filler"


def added_by_last_commit(table):
    lines = max((table / "_delta_log").glob("?" * 20 + ".json")).read_text().splitlines()
    return [json.loads(action["add"]["stats"]) for action in map(json.loads, lines) if "add" in action]


def test_z_order_narrows_the_files_in_both_columns(lake):
    lake.rows(f"CREATE TABLE t AS {GRID}; SET spark.sql.files.maxRecordsPerFile = 1024; OPTIMIZE t ZORDER BY (x, y);")
    files = added_by_last_commit(lake.path / "default/t")
    assert sum(file["numRecords"] for file in files) == 16384
    for column in "xy":
        holding = [file for file in files if file["minValues"][column] <= 10 <= file["maxValues"][column]]
        assert len(holding) <= len(files) / 2


def test_cluster_by_auto_follows_the_filters_of_earlier_processes(lake):
    def keys():
        answer = lake.answers("OPTIMIZE t; DESCRIBE DETAIL t;")[1]
        return answer["rows"][0][[column["name"] for column in answer["columns"]].index("clusteringColumns")]

    lake.rows(
        "CREATE TABLE t (a INT, b INT, c BOOLEAN) CLUSTER BY AUTO; INSERT INTO t VALUES (1, 2, true), (2, 1, true);"
    )
    assert keys() == "[]"
    lake.rows("SELECT * FROM t WHERE a = 1;" + "SELECT * FROM t WHERE b > 1 AND c;" * 8)
    assert keys() == "[b]"
    assert lake.rows("SELECT b FROM t;") == [["1"], ["2"]]


def test_purge_removes_the_values_of_a_dropped_column(lake):
    lake.rows(
        """CREATE TABLE t (id INT, secret STRING)
           TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.parquet.compression.codec' = 'uncompressed');
           INSERT INTO t VALUES (1, 'swordfish');
           ALTER TABLE t DROP COLUMN secret;
           REORG TABLE t APPLY (PURGE);
           SET spark.databricks.delta.retentionDurationCheck.enabled = false;
           VACUUM t RETAIN 0 HOURS;"""
    )
    assert [b"swordfish" in file.read_bytes() for file in (lake.path / "default/t").glob("*.parquet")] == [False]
    assert lake.rows("SELECT * FROM t;") == [["1"]]


def test_processes_lose_no_update_beside_appends_and_optimize(lake):
    lake.rows(
        "CREATE TABLE t (id INT, n INT) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');"
        "INSERT INTO t VALUES (0, 0);"
    )
    statements = ["UPDATE t SET n = n + 1 WHERE id = 0;"] * 2 + ["INSERT INTO t VALUES (1, 1);", "OPTIMIZE t;"]
    with ThreadPoolExecutor(len(statements)) as pool:
        first, second, appends, optimizes = pool.map(lambda statement: lake.answers(statement * 12), statements)
    assert not any("error" in answer for answer in appends)
    for answer in first + second + optimizes:
        assert "error" not in answer or answer["error"]["class"].startswith("DELTA_CONCURRENT_"), answer
    updates = sum("error" not in answer for answer in first + second)
    assert lake.rows("SELECT id, count(*), sum(n) FROM t GROUP BY id ORDER BY id;") == [
        ["0", "1", str(updates)],
        ["1", "12", "12"],
    ]
