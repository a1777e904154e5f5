"""A file as people save it gives the clean file's table, or a message that names the flag which does."""

import gzip

import pytest

CLEAN = 'id,day,item,amount\n1,2026-01-31,"café, large",1234.50\n2,2026-02-01,pen,-0.75\n3,2026-02-03,ink,\n'
TYPES = {"id": "bigint", "day": "date", "item": "string", "amount": "decimal(18,2)"}
ROWS = [
    ["1", "2026-01-31", "café, large", "1234.50"],
    ["2", "2026-02-01", "pen", "-0.75"],
    ["3", "2026-02-03", "ink", None],
]


def delimited(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"café{delimiter}", "café,")


def dated(*days):
    return CLEAN.replace("2026-01-31", days[0]).replace("2026-02-01", days[1]).replace("2026-02-03", days[2])


SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "gzip in two members": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "pipes": delimited("|"),
    "spaces after commas": delimited(", "),
    "sep line": "sep=:\n" + delimited(":"),
    "title": "Sales, January\n\n" + CLEAN,
    "padded title": "Sales,,,\nExported:,2026-02-04,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2", "\n\n  \n,,,\n2") + ",,,\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "spaces in the header": CLEAN.replace("id,day,", " id ,day ,"),
    "decimal commas": delimited(";").replace("1234.50", "1.234,50").replace("0.75", "0,75"),
    "spaces between thousands": delimited(";").replace("1234.50", "1\u00a0234,5 €").replace("0.75", "0,75 €"),
    "accounting": CLEAN.replace("1234.50", '"$1,234.50"').replace("-0.75", "($0.75)").replace("ink,", "ink,N/A"),
    "exponents": CLEAN.replace("1234.50", "1.2345E+03").replace("-0.75", "-7.5e-1").replace("ink,", "ink,-"),
    "whole numbers with a point": CLEAN.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
    "day first": dated("31/01/2026", "01/02/2026", "03/02/2026"),
    "month first": dated("1/31/26", "2/1/26", "02/03/26"),
    "dots": dated("31.01.2026", "1.2.2026", "03.02.2026"),
    "month names": dated("31-Jan-2026", '"February 1st, 2026"', '"Tue, 3 Feb 2026"'),
    "year first": dated("2026/01/31", "2026/2/1", "2026/02/03"),
}

FLAGGED = {
    "windows-1252": (CLEAN.encode("cp1252"), "--encoding windows-1252"),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding utf-16"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED.keys())
def test_gives_the_clean_table(ingest, content):
    assert ingest.load(ingest.write(content)) == (3, 0)
    assert ingest.table() == (TYPES, ROWS)


@pytest.mark.parametrize(("content", "flag"), FLAGGED.values(), ids=FLAGGED.keys())
def test_names_the_encoding_flag(ingest, content, flag):
    path = ingest.write(content)
    assert flag in ingest.refusal(path)
    assert not ingest.lake.path.exists()
    ingest.load(path, *flag.split())
    assert ingest.table() == (TYPES, ROWS)


def test_stops_at_ambiguous_dates(ingest):
    path = ingest.write("id,day\n1,01/02/2026\n2,03/02/2026\n")
    assert "--date-order" in ingest.refusal(path)
    assert "--date-order" in ingest.refusal(path, "--schema", "id INT, day DATE")
    ingest.load(path, "--date-order", "mdy")
    assert ingest.table()[1] == [["1", "2026-01-02"], ["2", "2026-03-02"]]


def test_another_column_settles_the_order_of_dates(ingest):
    ingest.load(ingest.write("ordered,shipped\n01/02/2026,13/02/2026\n"))
    assert ingest.table()[1] == [["2026-02-01", "2026-02-13"]]


def test_stops_at_an_ambiguous_decimal_mark(ingest):
    path = ingest.write("id;weight\n1;1.234\n2;5.678\n")
    assert "--decimal" in ingest.refusal(path)
    ingest.load(path, "--decimal", "comma")
    assert ingest.table()[1] == [["1", "1234"], ["2", "5678"]]


def test_stops_without_a_header(ingest):
    path = ingest.write(CLEAN.split("\n", 1)[1])
    assert "--no-header" in ingest.refusal(path)
    ingest.load(path, "--no-header", "--schema", ", ".join(f"{name} {kind}" for name, kind in TYPES.items()))
    assert ingest.table() == (TYPES, ROWS)


def test_matches_a_later_header_by_name(ingest):
    ingest.load(ingest.write("Order Date,qty\n2026-01-31,1\n"))
    ingest.load(ingest.write("QTY ; order_date\n2;13.02.2026\n", "later.csv"))
    assert ingest.table() == ({"Order Date": "date", "qty": "bigint"}, [["2026-01-31", "1"], ["2026-02-13", "2"]])


def test_does_not_drop_a_new_column_unasked(ingest):
    ingest.load(ingest.write("id\n1\n"))
    later = ingest.write("id,note\n2,keep me\n", "later.csv")
    assert "`note`" in ingest.refusal(later)
    assert ingest.load(later, "--schema", "id BIGINT") == (1, 0)


def test_fails_on_a_cut_gzip_file(ingest):
    assert "cut short" in ingest.refusal(ingest.write(gzip.compress(CLEAN.encode())[:-12]))


def test_one_column_with_a_stray_semicolon(ingest):
    assert ingest.load(ingest.write("note\na\nb; c\nd\ne\n")) == (4, 0)


@pytest.mark.parametrize("inner", "\t;|")
def test_a_character_in_quotes_on_every_line_is_not_the_delimiter(ingest, inner):
    ingest.load(ingest.write(f'id,"a{inner}b"\n1,"c{inner}d"\n2,"e{inner}f"\n'))
    assert ingest.table()[1] == [["1", f"c{inner}d"], ["2", f"e{inner}f"]]
