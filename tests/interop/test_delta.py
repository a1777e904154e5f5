"""Spark and delta-rs read the tables that Lochan writes, write to them, and hand them back."""

import pytest


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.fixture
def t(path):
    return f"delta.`{path}`"


def text(*rows):
    return [[None if value is None else str(value) for value in row] for row in rows]


def properties(*pairs):
    return "TBLPROPERTIES (" + ", ".join("'delta.{}' = '{}'".format(*pair.split("=")) for pair in pairs) + ")"


OFTEN = "checkpointInterval=4"
FEATURES = {
    "plain": properties(OFTEN),
    "partitions_and_log_compaction": "PARTITIONED BY (part) " + properties("checkpointInterval=100"),
    "deletion_vectors": "PARTITIONED BY (part) "
    + properties(OFTEN, "enableDeletionVectors=true", "enableChangeDataFeed=true"),
    "column_mapping_by_name": "PARTITIONED BY (part) "
    + properties(OFTEN, "columnMapping.mode=name", "enableChangeDataFeed=true"),
    "column_mapping_by_id": properties(
        OFTEN, "columnMapping.mode=id", "checkpoint.writeStatsAsStruct=true", "checkpoint.writeStatsAsJson=false"
    ),
    "v2_checkpoints_and_timestamps": properties(
        OFTEN, "checkpointPolicy=v2", "enableInCommitTimestamps=true", "feature.vacuumProtocolCheck=supported"
    ),
    "clustering_and_row_tracking": "CLUSTER BY (id, part) " + properties(OFTEN, "enableRowTracking=true"),
}
DELTA_RS_WRITES = ["plain", "partitions_and_log_compaction"]

# Each kind of write, and the amount of each id after it.
WRITES = [
    ("INSERT INTO {t} VALUES (1, 'a%20 b', 10), (2, 'a%20 b', 20), (3, NULL, 30)", {1: 10, 2: 20, 3: 30}),
    ("INSERT INTO {t} VALUES (4, 'c', 40), (5, 'c', 50)", {1: 10, 2: 20, 3: 30, 4: 40, 5: 50}),
    ("UPDATE {t} SET amount = 21 WHERE id = 2", {1: 10, 2: 21, 3: 30, 4: 40, 5: 50}),
    ("DELETE FROM {t} WHERE id = 4", {1: 10, 2: 21, 3: 30, 5: 50}),
    (
        "MERGE INTO {t} t USING (FROM VALUES (1, 'c', 11), (6, 'c', 60) v(id, part, amount)) s ON t.id = s.id "
        "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * "
        "WHEN NOT MATCHED BY SOURCE AND t.id = 3 THEN DELETE",
        {1: 11, 2: 21, 5: 50, 6: 60},
    ),
    ("OPTIMIZE {t}", {1: 11, 2: 21, 5: 50, 6: 60}),
    ("INSERT INTO {t} REPLACE WHERE part = 'c' VALUES (7, 'c', 70)", {2: 21, 7: 70}),
    ("INSERT OVERWRITE {t} VALUES (8, 'd', 80)", {8: 80}),
    ("TRUNCATE TABLE {t}", {}),
    ("RESTORE TABLE {t} TO VERSION AS OF 4", {1: 10, 2: 21, 3: 30, 5: 50}),
]


def write_history(lochan, t, feature):
    create = f"CREATE TABLE {t} (id INT, part STRING, amount INT) USING delta {FEATURES[feature]}"
    lochan(create, *(statement.format(t=t) for statement, _ in WRITES))
    return dict(enumerate((amounts for _, amounts in WRITES), 1))


@pytest.mark.parametrize("feature", FEATURES)
def test_spark_reads_each_write_and_hands_the_table_back(feature, lochan, spark, t):
    versions = write_history(lochan, t, feature)
    if feature not in ("plain", "deletion_vectors"):
        # Spark takes seconds for each version: read those after MERGE, after OPTIMIZE and from a checkpoint.
        versions = {version: versions[version] for version in (5, 6, 10)}
    every_version = " UNION ALL ".join(f"SELECT {v} AS v, id, amount FROM {t} VERSION AS OF {v}" for v in versions)
    assert spark(every_version + " ORDER BY v, id") == text(
        *((v, *row) for v in versions for row in versions[v].items())
    )

    spark(
        f"INSERT INTO {t} VALUES (9, 'a%20 b', 90)",
        f"MERGE INTO {t} t USING (SELECT explode(array(1, 3)) AS id) s ON t.id = s.id "
        "WHEN MATCHED AND s.id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET amount = 31",
    )
    query = f"SELECT * FROM {t} WHERE amount > 20 ORDER BY id"
    assert lochan(query) == text((2, "a%20 b", 21), (3, None, 31), (5, "c", 50), (9, "a%20 b", 90))
    lochan(f"DELETE FROM {t} WHERE id = 2")
    if "enableChangeDataFeed" in FEATURES[feature]:
        feed = f"SELECT * EXCEPT (_commit_timestamp) FROM table_changes('{t}', 0) ORDER BY ALL"
        assert lochan(feed) == spark(feed)
    if "enableRowTracking" in FEATURES[feature]:
        lineage = f"SELECT id, _metadata.row_id, _metadata.row_commit_version FROM {t} ORDER BY id"
        assert lochan(lineage) == spark(lineage)
    lochan("SET spark.databricks.delta.retentionDurationCheck.enabled = false", f"VACUUM {t} RETAIN 0 HOURS")
    assert spark(query) == text((3, None, 31), (5, "c", 50), (9, "a%20 b", 90))


@pytest.mark.parametrize("feature", FEATURES)
def test_delta_rs_reads_each_write(feature, lochan, delta_rs, path, t):
    for version, amounts in write_history(lochan, t, feature).items():
        found = delta_rs("rows", str(path), version, "SELECT id, amount FROM t WHERE amount > 10 ORDER BY id")
        assert found == text(*(row for row in amounts.items() if row[1] > 10)), version


@pytest.mark.parametrize("feature", DELTA_RS_WRITES)
def test_delta_rs_hands_the_table_back(feature, lochan, delta_rs, path, t):
    write_history(lochan, t, feature)
    delta_rs("change", str(path), {"id": 9, "part": "a%20 b", "amount": 90}, {"amount": "31"}, "id = 3", "id = 1")
    found = lochan(f"DELETE FROM {t} WHERE id = 2", f"SELECT * FROM {t} ORDER BY id")
    assert found == text((3, None, 31), (5, "c", 50), (9, "a%20 b", 90))
    assert delta_rs("rows", str(path), None, "SELECT * FROM t ORDER BY id") == found


VALUES = [
    "true", "1Y", "2S", "3", "4L", "1.1F", "double('NaN')", "12345678901234567890.123BD", "repeat('é', 40)", "X'4142'",
    "DATE '1999-12-31'", "TIMESTAMP '1969-12-31 23:59:59.9999'", "TIMESTAMP_NTZ '2026-03-01 01:02:03.000004'",
]  # fmt: skip
NESTED = [
    "array(1, NULL)",
    "map('k', array(1.5))",
    "named_struct('a', named_struct('b', 'x'))",
    "parse_json('{\"a\":[1,2.5]}')",
]


@pytest.mark.parametrize("partitioned", [False, True])
def test_every_type_goes_both_ways_and_is_found_by_its_value(partitioned, lochan, spark, t):
    row = "SELECT " + ", ".join(f"{value} AS c{i}" for i, value in enumerate(VALUES + NESTED))
    layout = f"PARTITIONED BY ({', '.join(f'c{i}' for i in range(len(VALUES)))})" if partitioned else ""
    lochan(f"CREATE TABLE {t} USING delta {layout} AS {row}")
    spark(f"INSERT INTO {t} BY NAME {row}")
    columns = ", ".join(f"c{i}" for i in range(len(VALUES + NESTED)))
    query = f"SELECT {columns} FROM {t} WHERE " + " AND ".join(f"c{i} = {value}" for i, value in enumerate(VALUES))
    assert lochan(query) == spark(query) == spark(row) * 2


def test_schema_changes_go_both_ways(lochan, spark, t):
    lochan(
        f"CREATE TABLE {t} (a INT, s STRUCT<x: FLOAT, y: INT>, l ARRAY<SMALLINT>, v VARCHAR(3)) USING delta",
        f"INSERT INTO {t} VALUES (1, struct(1.5F, 2), array(3), 'abc')",
        f"ALTER TABLE {t} SET "
        + properties(
            "columnMapping.mode=name",
            "enableTypeWidening=true",
            "enableRowTracking=true",
            "enableInCommitTimestamps=true",
        ),
        f"ALTER TABLE {t} RENAME COLUMN a TO `a b`",
        f"ALTER TABLE {t} ALTER COLUMN `a b` TYPE DECIMAL(12, 2)",
        f"ALTER TABLE {t} ALTER COLUMN s.x TYPE DOUBLE",
        f"ALTER TABLE {t} ALTER COLUMN l.element TYPE BIGINT",
        f"ALTER TABLE {t} DROP COLUMN s.y",
        f"ALTER TABLE {t} ADD COLUMN s.y STRING",
    )
    query = f"SELECT *, _metadata.row_id FROM {t} ORDER BY 1"
    assert spark(query) == [["1.00", "{1.5, null}", "[3]", "abc", "0"]]
    spark(
        f"ALTER TABLE {t} RENAME COLUMN s.x TO z",
        f"INSERT INTO {t} VALUES (2.5, struct(0.1D, 'new'), array(9999999999), 'd')",
    )
    assert lochan(query) == spark(query)
    with pytest.raises(AssertionError, match="DELTA_EXCEED_CHAR_VARCHAR_LIMIT"):
        spark(f"INSERT INTO {t} (v) VALUES ('long')")


def test_spark_keeps_the_rules_of_columns(lochan, spark, t):
    lochan(
        f"CREATE TABLE {t} (id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), n INT NOT NULL, "
        "twice INT GENERATED ALWAYS AS (n * 2), note STRING DEFAULT 'none') USING delta "
        + properties("feature.allowColumnDefaults=supported", "appendOnly=true"),
        f"ALTER TABLE {t} ADD CONSTRAINT positive CHECK (n > 0 OR n IS NULL)",
        f"INSERT INTO {t} (n) VALUES (1)",
    )
    spark(f"INSERT INTO {t} (n) VALUES (2)")
    found = lochan(f"INSERT INTO {t} (n) VALUES (3)", f"SELECT * FROM {t} ORDER BY n")
    assert found == text((10, 1, 2, "none"), (15, 2, 4, "none"), (20, 3, 6, "none"))
    for statement, error in [
        (f"INSERT INTO {t} (n) VALUES (0)", "DELTA_VIOLATE_CONSTRAINT"),
        (f"INSERT INTO {t} (n) VALUES (NULL)", "NOT_NULL"),
        (f"DELETE FROM {t}", "DELTA_CANNOT_MODIFY_APPEND_ONLY"),
    ]:
        with pytest.raises(AssertionError, match=error):
            spark(statement)


def test_converted_and_cloned_tables(lochan, spark, tmp_path, t):
    files = tmp_path / "files here"
    spark(
        f"CREATE TABLE plain USING parquet PARTITIONED BY (p) LOCATION '{files}' "
        "AS SELECT id, id % 2 AS p FROM range(0, 6, 1, 1)",
        "DROP TABLE plain",
    )
    lochan(
        f"CONVERT TO DELTA parquet.`{files}` PARTITIONED BY (p BIGINT)",
        f"ALTER TABLE delta.`{files}` SET " + properties("enableDeletionVectors=true"),
        f"DELETE FROM delta.`{files}` WHERE id = 3",
        f"CREATE TABLE {t} SHALLOW CLONE delta.`{files}`",
    )
    assert spark(f"DELETE FROM {t} WHERE id = 5", f"SELECT * FROM {t} WHERE id > 0 ORDER BY id") == text(
        (1, 1), (2, 0), (4, 0)
    )
    assert lochan(f"SELECT id FROM {t} WHERE p = 1") == text([1])
    assert spark(f"SELECT count(*) FROM delta.`{files}`") == text([5])


def test_shredded_variants_are_read(lochan, spark, t):
    documents = [
        '{"a":1,"b":{"c":"x"},"l":[1,2]}',
        '{"a":"text","d":1.25,"b":null}',
        "[1]",
        "null",
        '{"a":null,"l":[3,"s",{"z":1}]}',
    ]
    rows = ", ".join(f"({i}, parse_json('{document}'))" for i, document in enumerate(documents))
    setting = "spark.sql.variant.forceShreddingSchemaForTest"
    spark(
        f"CREATE TABLE {t} (id INT, v VARIANT) USING delta " + properties("enableVariantShredding=true"),
        f"SET {setting} = a int, b struct<c: string>, l array<int>, d decimal(5, 2)",
        f"INSERT INTO {t} VALUES {rows}, (9, NULL)",
        f"RESET {setting}",
    )
    query = f"SELECT id, to_json(v), schema_of_variant(v) FROM {t} ORDER BY id"
    before = spark(query)
    assert lochan(query) == before
    lochan(f"OPTIMIZE {t} ZORDER BY (id)")
    assert spark(query) == before
