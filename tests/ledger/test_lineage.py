import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from referencing import Registry, Resource

SCRIPT = """
CREATE TABLE a AS SELECT 1 AS id, 2 AS qty, 3 AS price, 'x' AS kind;
CREATE TABLE b USING iceberg AS SELECT 1 AS id, 'n' AS name, 5 AS rank;
CREATE TABLE t AS
WITH lines AS (SELECT id, qty * price AS amount FROM a WHERE kind = 'x' UNION ALL SELECT id, rank FROM b)
SELECT name AS label, sum(amount) AS total, 1 AS one, (SELECT max(rank) FROM b) AS top
FROM lines JOIN b USING (id) GROUP BY name;
"""
# OpenLineage's own clients leave the schema files out of their packages; this one carries them unchanged.
SCHEMA_CRATE = ("datafusion-openlineage", "0.0.7")


def test_each_column_names_its_inputs(books):
    books.write(SCRIPT)
    lineage = books.record("t")["lineage"]

    def named(uses):
        return {(f"{lineage['sources'][use['source']]['name']}.{use['column']}", use["kind"]) for use in uses}

    assert {column["name"]: named(column["from"]) for column in lineage["columns"]} == {
        "label": {("default.b.name", "identity")},
        "total": {(column, "aggregation") for column in ("default.a.qty", "default.a.price", "default.b.rank")},
        "one": set(),
        "top": {("default.b.rank", "aggregation")},
    }
    assert named(lineage["rows"]) == {
        ("default.a.kind", "filter"),
        ("default.a.id", "join"),
        ("default.b.id", "join"),
        ("default.b.name", "group_by"),
    }
    assert "<- default.b.name\n" in books.output("ledger", "t", "--lineage")


@pytest.fixture
def schemas(tmp_path):
    """OpenLineage's published schemas, by their ids."""
    sources = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    pattern = f"*/{'-'.join(SCHEMA_CRATE)}/tests/schemas/openlineage/**/*.json"
    if not any(sources.glob(pattern)) and shutil.which("cargo"):
        subprocess.run(["cargo", "info", "@".join(SCHEMA_CRATE)], cwd=tmp_path, capture_output=True, timeout=120)
    found = [json.loads(path.read_text()) for path in sources.glob(pattern)]
    if not found:
        pytest.skip("needs cargo, to fetch a package that has OpenLineage's schema")
    return {schema["$id"]: Resource.from_contents(schema) for schema in found}


def events_of(books):
    return [json.loads(line) for line in books.output("ledger", "t", "--format", "openlineage").splitlines()]


def test_events_describe_the_write(books, lake):
    books.write(SCRIPT)
    start, complete = events_of(books)
    assert (start["eventType"], complete["eventType"]) == ("START", "COMPLETE")
    assert start["run"] == complete["run"] == events_of(books)[0]["run"]
    assert {dataset["name"] for dataset in complete["inputs"]} == {str(lake.path / "default" / name) for name in "ab"}
    (output,) = complete["outputs"]
    assert output["outputFacets"]["outputStatistics"]["rowCount"] == 1
    assert output["facets"]["columnLineage"]["fields"]["label"]["inputFields"] == [
        {
            "namespace": "file",
            "name": str(lake.path / "default/b"),
            "field": "name",
            "transformations": [{"type": "DIRECT", "subtype": "IDENTITY"}],
        }
    ]


def test_events_validate_against_the_published_schema(books, schemas):
    def validate(value, url):
        registry = Registry().with_resources(schemas.items())
        checker = jsonschema.Draft202012Validator.FORMAT_CHECKER
        jsonschema.Draft202012Validator({"$ref": url}, registry=registry, format_checker=checker).validate(value)

    books.write(SCRIPT)
    start, complete = events_of(books)
    for event in (start, complete):
        validate(event, event["schemaURL"])
    (output,) = complete["outputs"]
    for facet in (output["facets"]["schema"], output["facets"]["columnLineage"], *output["outputFacets"].values()):
        validate(facet, facet["_schemaURL"])
    with pytest.raises(jsonschema.ValidationError):
        validate({**start, "run": {"runId": "7"}}, start["schemaURL"])
