"""Pipelines on a Spark standalone cluster must give the tables and the ledgers of a local run."""

import re
import shutil
import tarfile

import pytest
from harness import ROOT
from interop.cluster import start_cluster
from remote.test_runs import *  # noqa: F403 - they run here as well, on Spark
from remote.test_runs import rows_read
from remote.twins import Twins


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with start_cluster(folder) as address:
        yield address, folder


@pytest.fixture
def twins(tmp_path, cluster):
    return Twins(tmp_path, cluster[0])


def tasks_by_worker(cluster):
    logs = [next(cluster[1].glob(f"{worker}/*/*/stderr")) for worker in ("worker1", "worker2")]
    return [len(re.findall("Finished task", log.read_text())) for log in logs]


def test_demo(twins, cluster):
    twins.copy(ROOT / "examples/demo")
    tasks_before = tasks_by_worker(cluster)
    tables = twins.run()
    assert all(after > before for before, after in zip(tasks_before, tasks_by_worker(cluster), strict=True))
    files = list(twins.there.path.glob("*/*/*.parquet"))
    assert len(files) >= len(tables) and all(b"parquet-mr version" in file.read_bytes() for file in files)
    assert twins.there.rows("SELECT count(*) > 0, count(line) FROM bronze.rides_quarantine") == [["true", "0"]]

    for lake in twins.here, twins.there:
        new_file = twins.project(lake) / "landing/more.csv"
        new_file.write_text("ride_id,day,station,minutes,fare\n2001,2026-04-01,Harbour,9,$2.50\n")
    assert rows_read(twins.run(on_spark=False)["bronze.rides"]) == 1


def test_olist(twins, shared):
    with tarfile.open(shared / "data/olist.tar.xz") as archive:
        archive.extractall(twins.landing, filter="data")
    twins.copy(ROOT / "examples/olist")
    for lake in twins.here, twins.there:
        shutil.copytree(next(twins.landing.rglob("olist_orders_dataset.csv")).parent, twins.project(lake) / "landing")

    twins.folder = "project/repeated"
    twins.run()
    [warning] = twins.status(twins.there)["warnings"]
    assert "20,470,726.66" in warning["message"] and "16,008,872.12" in warning["message"]
    assert {table["state"] for table in twins.run(on_spark=False).values()} == {"skipped"}

    twins.folder = "project/corrected"
    twins.run()
    assert twins.status(twins.there)["warnings"] == []


def test_an_encoding_of_single_bytes(twins):
    twins.land("a.csv", "prix,café\n1,5 €\nx,été\n".encode("windows-1252"))
    twins.define("""
        CREATE STREAMING TABLE menu AS
        SELECT * FROM STREAM read_files('LANDING', schema => 'prix INT, `café` STRING', encoding => 'windows-1252');""")
    twins.run()
    assert twins.there.rows("SELECT * FROM menu") == [["1", "5 €"]]


def test_expressions_with_a_form_of_their_own(twins):
    twins.define("""
        CREATE TEMPORARY VIEW t AS
        SELECT id, timestamp_seconds(id * 400) AS at, array(id, 2) AS a, map('k', id) AS m FROM range(-3, 9);
        CREATE MATERIALIZED VIEW windows AS
        SELECT window.start, count(*) AS n FROM t GROUP BY window(at, '20 minutes', '15 minutes');
        CREATE MATERIALIZED VIEW parts
        (id BIGINT NOT NULL, code CHAR(3), doubled ARRAY<BIGINT>, soon BIGINT, e BIGINT) AS
        SELECT id, string(m['k']) AS code, transform(a, x -> x * a[1]) AS doubled,
               count(*) OVER (ORDER BY at RANGE BETWEEN CURRENT ROW AND INTERVAL 10 MINUTES FOLLOWING) AS soon, e
        FROM t, LATERAL explode(a) AS x(e);
        CREATE MATERIALIZED VIEW exploded AS SELECT id, explode(filter(a, x -> x > 2)) AS e FROM t;
        CREATE MATERIALIZED VIEW middle AS
        SELECT id % 2 AS odd, percentile(id, array(0, 0.3))[1] AS p, approx_count_distinct(id, 0.01) AS n
        FROM t GROUP BY ROLLUP (1);""")
    twins.run()
