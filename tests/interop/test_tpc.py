"""The 22 queries of TPC-H and the 99 of TPC-DS give Spark's answers, on data from DuckDB's generators."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from answers import assert_agrees
from interop.peers import peer_python

SCALE = "0.1"


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory, request):
    """The statements that make the views, and the queries."""
    folder = tmp_path_factory.mktemp(request.param)
    generator = Path(__file__).with_name("generate_tpc.py")
    subprocess.run([peer_python("native"), generator, request.param, SCALE, folder], check=True)
    views = [
        f"CREATE OR REPLACE TEMP VIEW {file.stem} AS SELECT * FROM parquet.`{file}`"
        for file in folder.glob("*.parquet")
    ]
    return views, [query.rstrip(";") for query in json.loads((folder / "queries.json").read_text())]


@pytest.mark.parametrize(("benchmark", "count"), [("tpch", 22), ("tpcds", 99)], indirect=["benchmark"])
def test_queries(benchmark, count, spark_peer, lake):
    views, queries = benchmark
    assert len(queries) == count
    spark_peer("rows", *views)
    with ThreadPoolExecutor() as pool:
        answering = pool.submit(lake.answers, "".join(f"{statement};\n" for statement in views + queries))
        expected = spark_peer("answers", *queries)
    faults = []
    answers = answering.result()[len(views) :]
    for number, (query, ours, sparks) in enumerate(zip(queries, answers, expected, strict=True), start=1):
        try:
            assert "error" not in sparks, f"Spark fails: {sparks}"
            assert_agrees(query, None, ours, sparks)
        except AssertionError as fault:
            faults.append(f"query {number}: {str(fault)[:400]}")
    assert not faults, "\n".join(faults)
