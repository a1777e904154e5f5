"""Where a load could go wrong without an error, it stops or says so."""

import pytest


@pytest.fixture
def ingest(lake, tmp_path):
    def run(text, *flags):
        (tmp_path / "in.csv").write_text(text)
        return lake.run("ingest", tmp_path / "in.csv", "--table", "t", *flags)

    return run


def test_a_short_header_over_text_is_not_taken_for_a_title(ingest):
    done = ingest("name,city\nAnn,Rome,IT,x\nBob,Oslo,NO,y\nCy,Bern,CH,z\n")
    assert done.returncode == 1 and "--skip" in done.stderr


def test_a_header_that_nothing_proves_is_named(ingest):
    assert "Took `Ann`, `Rome` for the header" in ingest("Ann,Rome\nBob,Oslo\nCy,Bern\n").stderr


def test_a_type_that_iceberg_lacks_is_refused(ingest, lake):
    done = ingest("id\n300\n", "--format", "iceberg", "--schema", "id TINYINT")
    assert done.returncode == 1 and "as INT, not TINYINT" in done.stderr
    assert lake.rows("SHOW TABLES;") == []


def test_a_replaced_table_names_the_way_to_load_again(ingest, lake):
    ingest("id\n1\n")
    lake.rows("CREATE OR REPLACE TABLE t (id BIGINT);")
    assert "--reload" in ingest("id\n1\n").stderr
