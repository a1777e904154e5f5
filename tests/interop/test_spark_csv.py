"""The CSV files of Spark's own tests, read by both with the options that each calls for and with common ones."""

import tarfile

import pytest
from answers import assert_agrees

HEADER = "header 'true', inferSchema 'true'"
COMMON = ["header 'false'", HEADER, f"{HEADER}, multiLine 'true'", f"{HEADER}, mode 'DROPMALFORMED'"]
OWN = {
    "cars-alternative.csv": """delimiter '|', quote "'" """,
    "cars-multichar-delim.csv": "delimiter ', '",
    "cars-multichar-delim-crazy.csv": r"delimiter '_/-\\\\_'",
    "cars-null.csv": "nullValue 'null'",
    "cars-empty-value.csv": "emptyValue 'empty'",
    "cars-malformed.csv": "mode 'FAILFAST'",
    "cars.tsv": r"delimiter '\t'",
    "cars_iso-8859-1.csv": "encoding 'iso-8859-1', delimiter 'þ'",
    "comments.csv": "comment '~'",
    "comments-whitespaces.csv": "comment '#', ignoreLeadingWhiteSpace 'true', ignoreTrailingWhiteSpace 'true'",
    "dates.csv": "timestampFormat 'dd/MM/yyyy HH:mm'",
    "timestamps.csv": "timestampFormat 'dd/MM/yyyy HH:mm[XXX]'",
    "numbers.csv": "nullValue '--', nanValue 'NAN', negativeInf '-INF', positiveInf 'INF'",
    "unescaped-quotes.csv": "unescapedQuoteHandling 'STOP_AT_CLOSING_QUOTE'",
}


def test_sparks_csv_files(shared, tmp_path, lake, spark_peer):
    with tarfile.open(shared / "data/csv.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    files = sorted(next(tmp_path.rglob("spark")).iterdir())
    assert OWN.keys() <= {file.name for file in files}
    reads = [f"path '{file}', {options}" for file in files for options in COMMON]
    reads += [f"path '{file}', {HEADER}, {OWN[file.name]}" for file in files if file.name in OWN]
    views = [f"CREATE TEMP VIEW v{number} USING csv OPTIONS ({options})" for number, options in enumerate(reads)]
    queries = [f"SELECT * FROM v{number}" for number in range(len(reads))]
    ours = lake.answers(";\n".join(views + queries))[len(views) :]
    spark_peer("answers", *views)
    sparks = spark_peer("answers", *queries)

    differences = []
    for options, our, spark in zip(reads, ours, sparks, strict=True):
        try:
            assert_agrees("", None, our, spark)
        except AssertionError:
            differences.append(f"{options}\n  Spark:  {spark}\n  Lochan: {our}")
    if differences:
        pytest.fail("\n".join(differences), pytrace=False)
