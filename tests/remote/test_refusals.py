"""What cannot run on Spark is refused before anything is written."""

import socket

import pytest

FIRST = "CREATE MATERIALIZED VIEW fine AS SELECT id FROM range(3);\n"
UDF = """
from pyspark import pipelines as dp
from pyspark.sql import functions as F

@dp.materialized_view
def doubled():
    return spark.read.table("fine").select(F.udf(lambda x: 2 * x, "long")("id").alias("id"))
"""


def refusal(twins, *flags):
    done = twins.attempt(*flags)
    assert done.returncode == 1
    assert not list(twins.there.path.glob("default/*")) and not list(twins.there.path.glob(".lochan/scratch/*"))
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT * FROM fine TABLESAMPLE (50 PERCENT)", "a sample"),
        ("SELECT * FROM read_files('LANDING/a.csv', encoding => 'utf-16')", "the encoding utf-16"),
        ("SELECT * FROM fine WHERE rand() < 0.5", "a random value"),
    ],
)
def test_a_query_is_refused_with_its_place(twins, query, words):
    twins.land("a.csv", "id\n1\n".encode("utf-16"))
    twins.define(f"{FIRST}CREATE MATERIALIZED VIEW other AS {query};")
    for flags in [], ["--dry-run"]:
        text = refusal(twins, *flags)
        assert "[CANNOT_RUN_ON_SPARK]" in text and words in text and "tables.sql:2" in text


def test_a_python_function_is_refused(twins):
    twins.define(FIRST)
    twins.define(UDF, name="udf.py")
    text = refusal(twins)
    assert "[CANNOT_RUN_ON_SPARK]" in text and "<lambda>(id)" in text


@pytest.mark.parametrize(
    "address", ["localhost:1", "sc://", "sc://localhost:x", "sc://localhost:1/a", "sc://localhost:1/;"]
)
def test_a_bad_address_is_not_repeated(twins, address):
    twins.define(FIRST)
    twins.address = address + ";s3cret" if address.endswith("/;") else address + "/;token=s3cret"
    text = refusal(twins)
    assert "[INVALID_CONNECT_URL]" in text and "s3cret" not in text


def test_a_wrong_token(twins):
    twins.define(FIRST)
    twins.address = twins.address.partition("/;")[0] + "/;token=s3cret"
    text = refusal(twins)
    assert "[CANNOT_REACH_SPARK]" in text and "Give its token" in text and "s3cret" not in text


def test_no_server(twins):
    twins.define(FIRST)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        twins.address = f"sc://127.0.0.1:{closed.getsockname()[1]}"
        text = refusal(twins)
    assert "[CANNOT_REACH_SPARK]" in text and f"No Spark Connect server answers at {twins.address}" in text


def test_the_token_is_stored_nowhere(twins):
    twins.define(FIRST)
    twins.run()
    token = twins.address.partition("token=")[2].encode()
    assert not [path for path in twins.there.path.parent.rglob("*") if path.is_file() and token in path.read_bytes()]
