"""Spark and PyIceberg read the Iceberg tables that Lochan writes, and Spark hands them back changed."""

import pytest
from harness import Lake
from interop.peers import start_peer

PARTITIONING = (
    "flag, years(born), months(day), days(seen), hours(at), bucket(3, id), truncate(2, name), truncate(50, price)"
)
ROWS = """SELECT id, id % 2 = 0 AS flag, date_add(DATE '1968-06-01', int(id * 300)) AS born,
    date_add(DATE '1969-11-20', int(id * 20)) AS day,
    timestampadd(DAY, id - 2, TIMESTAMP '1970-01-01 05:00:00Z') AS seen,
    timestampadd(HOUR, id - 2, TIMESTAMP '1970-01-01 00:30:00Z') AS at, concat(chr(97 + id), 'é€x') AS name,
    CAST(id * 0.7 - 2 AS DECIMAL(9, 2)) AS price, named_struct('tags', array(id)) AS extra
    FROM range(6) CROSS JOIN (SELECT 1 FROM range(2))"""
# In words that both Spark and PyIceberg take.
FILTERS = [
    "flag = true",
    "born < '1970-01-01'",
    "day >= '1969-12-30'",
    "seen > '1970-01-01T00:00:00+00:00'",
    "at = '1969-12-31T23:30:00+00:00'",
    "id IN (1, 4)",
    "name LIKE 'cé%'",
    "price < -0.50",
]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return Lake(tmp_path_factory.mktemp("warehouse"))


@pytest.fixture(scope="module")
def spark_iceberg(warehouse):
    with start_peer("iceberg", "spark-iceberg", warehouse.path) as call:
        yield lambda *statements: call("rows", *statements)


@pytest.fixture(scope="module")
def pyiceberg(warehouse):
    with start_peer("native", "pyiceberg", warehouse.path) as call:
        yield call


def make_table(warehouse, name, version):
    warehouse.rows(f"""CREATE TABLE {name} USING iceberg PARTITIONED BY ({PARTITIONING})
        TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read') AS {ROWS};
        INSERT INTO {name} (id, name) VALUES (10, 'zz1'), (10, 'zz2'), (10, 'zz3');
        DELETE FROM {name} WHERE name = 'zz2'; UPDATE {name} SET price = 9 WHERE id = 5;""")


@pytest.mark.parametrize("version", [2, 3])
def test_pyiceberg_filters_by_each_transform(warehouse, pyiceberg, version):
    make_table(warehouse, f"p{version}", version)
    for condition in [*FILTERS, "id = 10"]:
        ours = warehouse.rows(f"SELECT name FROM p{version} WHERE {condition} ORDER BY name;")
        assert ours, condition
        assert pyiceberg("values", f"default/p{version}", "name", condition) == [name for (name,) in ours], condition


@pytest.mark.parametrize("version", [2, 3])
def test_spark_filters_changes_and_hands_back(warehouse, spark_iceberg, version):
    name = f"s{version}"
    make_table(warehouse, name, version)
    filtered = " UNION ALL ".join(f"SELECT {i}, * FROM {name} WHERE {each}" for i, each in enumerate(FILTERS))
    assert sorted(warehouse.rows(filtered + ";"), key=str) == sorted(spark_iceberg(filtered), key=str)

    everything = f"SELECT *{', _row_id' if version == 3 else ''} FROM {name} ORDER BY ALL"
    spark_iceberg(
        f"CALL system.rewrite_manifests('default.{name}')", f"DELETE FROM {name} WHERE id = 1 OR name = 'zz1'"
    )
    assert len(warehouse.rows(everything + ";")) == 11
    ours = warehouse.rows(f"UPDATE {name} SET flag = false WHERE id = 10; {everything};")
    assert ours == spark_iceberg(everything)
