"""The SQL files about tables, files and the catalog, with the lake and their scratch folder on S3."""

import re

import pytest
from test_sql import CASES, check_file

# These rename a managed table, which S3 cannot do; see test_catalog.py.
RENAMING = {"clone_convert", "locations"}
ON_S3 = [
    case
    for case in CASES
    if case.values[0].parent.name in {"catalog", "delta", "files", "iceberg", "tables"}
    and case.values[0].stem not in RENAMING
]


@pytest.mark.parametrize(("path", "table_format"), ON_S3)
def test_file(path, table_format, lake, bucket):
    def filled(text):
        return re.sub(r"(file:)?\$\{scratch\}", f"{bucket.url}/scratch", text).replace("file:/%", "s3:/%")

    check_file(path, table_format, lake, filled)
