"""Awkward values of each type, and tables of them."""

# For each kind of value: its SQL type, and expressions to cast to that.
KINDS = {
    "bool": ("BOOLEAN", ["true", "false"]),
    "byte": ("TINYINT", ["0", "1", "-1", "7", "127", "-128"]),
    "small": ("INT", ["0", "1", "2", "3", "5", "-1", "-2", "12"]),
    "int": ("INT", ["0", "1", "-1", "42", "-250", "65536", "2147483647", "-2147483648"]),
    "long": (
        "BIGINT",
        ["0", "3", "-7", "1700000000", "9007199254740993", "9223372036854775807", "-9223372036854775808"],
    ),
    "money": ("DECIMAL(9,2)", ["0", "0.01", "-0.05", "1.25", "2.50", "-19.99", "100", "9999999.99"]),
    "wide": (
        "DECIMAL(38,10)",
        ["0", "0.0000000001", "-1.5", "3.1415926535", "123456789012.5", "9" * 28 + "." + "9" * 10],
    ),
    "float": ("FLOAT", ["0", "'-0.0'", "0.1", "-2.5", "16777217", "3.4E38", "'NaN'", "'Infinity'"]),
    "double": (
        "DOUBLE",
        [
            "0",
            "'-0.0'",
            "0.1",
            "0.5",
            "-2.5",
            "1.005",
            "1E7",
            "1E-5",
            "1E308",
            "4.9E-324",
            "'NaN'",
            "'Infinity'",
            "'-Infinity'",
        ],
    ),
    "string": (
        "STRING",
        [
            "''",
            "' '",
            "'a'",
            "'Loch Ness'",
            "'  pad '",
            "'a,b,,c'",
            "'straße'",
            "'ΟΔΟΣ'",
            "'日本😀'",
            r"'50%_\\'",
            r"'a\nb'",
        ],
    ),
    "numeral": (
        "STRING",
        [
            "'1'",
            "' 12 '",
            "'-0'",
            "'+7'",
            "'1.50'",
            "'.5'",
            "'1e3'",
            "'2147483648'",
            "'NaN'",
            "'1,000'",
            "'true'",
            "'2024-02-29'",
        ]
        + ["'2023-02-29'", "'2021-3-4 5:06:07.89'", "'2021-03-28T01:30:00+02:00'"],
    ),
    "binary": ("BINARY", ["X''", "X'00'", "X'61'", "X'C3A9'", "X'616263'"]),
    "date": (
        "DATE",
        ["'1970-01-01'", "'1969-12-31'", "'2000-02-29'", "'2020-12-31'", "'2021-01-31'", "'2021-03-14'", "'1582-10-10'"]
        + ["'0001-01-01'", "'9999-12-31'"],
    ),
    # Around the clock changes of Los Angeles, London and Lord Howe Island.
    "timestamp": (
        "TIMESTAMP",
        ["'1970-01-01 00:00:00Z'", "'1969-12-31 23:59:59.999999Z'", "'2021-03-14 09:59:59Z'", "'2021-03-14 10:00:00Z'"]
        + ["'2021-11-07 08:30:00Z'", "'2021-11-07 09:30:00Z'", "'2021-03-28 01:00:00Z'", "'2021-10-31 00:30:00.5Z'"]
        + ["'2021-04-03 14:45:00Z'", "'1900-01-01 12:00:00Z'", "'2100-06-30 23:59:59Z'"],
    ),
    "local": (
        "TIMESTAMP_NTZ",
        ["'1970-01-01 00:00:00'", "'2021-03-14 02:30:00'", "'2021-11-07 01:30:00'", "'2021-03-28 01:30:00'"]
        + ["'2024-02-29 23:59:59.123456'", "'0001-01-01 00:00:00'"],
    ),
    "months": ("INTERVAL YEAR TO MONTH", ["'0-0'", "'0-1'", "'-0-1'", "'1-0'", "'-3-11'"]),
    "duration": (
        "INTERVAL DAY TO SECOND",
        ["'0 0:0:0'", "'1 0:0:0'", "'0 1:0:0'", "'-0 0:0:0.000001'", "'-400 12:30:15.5'"],
    ),
    "ints": (
        "ARRAY<INT>",
        ["array()", "array(1)", "array(NULL)", "array(3, 1, 2)", "array(1, NULL, 1)", "array(3, 1)"],
    ),
    "strings": ("ARRAY<STRING>", ["array()", "array('')", "array('b', 'a', 'b')", "array('é', NULL)"]),
    "map": ("MAP<STRING, INT>", ["map()", "map('a', 1)", "map('b', NULL, '', 2)"]),
    "pair": ("STRUCT<x: INT, y: STRING>", ["(1, 'a')", "(1, NULL)", "(NULL, 'a')", "(NULL, NULL)", "(2, '')"]),
}

ROWS = 12


def literal(random, kind):
    sql_type, values = KINDS[kind]
    return f"CAST({random.choice(values)} AS {sql_type})"


def column(kind, number):
    return f"{kind}{number}"


def create_view(random, name):
    """A view with `id` and two columns of each kind, about one value in seven NULL."""

    def value(kind):
        return f"CAST(NULL AS {KINDS[kind][0]})" if random.random() < 0.15 else literal(random, kind)

    columns = [(kind, number) for kind in KINDS for number in (1, 2)]
    rows = ", ".join(f"({row}, {', '.join(value(kind) for kind, _ in columns)})" for row in range(ROWS))
    names = ", ".join(column(*each) for each in columns)
    return f"CREATE OR REPLACE TEMPORARY VIEW {name} AS SELECT * FROM VALUES {rows} AS v(id, {names})"


def store_view(name, table_format):
    """Statements that move the view's rows into three files of a table. Types that it may lack are kept as text."""
    kinds = {column(kind, number): kind for kind in KINDS for number in (1, 2)}
    as_text = ("byte", "months", "duration")
    stored = ", ".join(f"CAST({c} AS STRING) AS {c}" if kind in as_text else c for c, kind in kinds.items())
    read = ", ".join(f"CAST({c} AS {KINDS[kind][0]}) AS {c}" if kind in as_text else c for c, kind in kinds.items())
    return [
        f"CREATE TABLE stored USING {table_format} AS SELECT id, {stored} FROM {name} WHERE id < 2",
        f"INSERT INTO stored SELECT id, {stored} FROM {name} WHERE id BETWEEN 2 AND 5",
        f"INSERT INTO stored SELECT id, {stored} FROM {name} WHERE id > 5",
        f"CREATE OR REPLACE TEMPORARY VIEW {name} AS SELECT id, {read} FROM stored",
    ]
