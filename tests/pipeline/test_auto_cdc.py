"""AUTO CDC, against a model that takes the changes one by one in their true order."""

import itertools
import random

import pytest
from pipeline.files import Folder

CLAUSES = (
    "KEYS (id) APPLY AS DELETE WHEN op = 'D' APPLY AS TRUNCATE WHEN op = 'T' SEQUENCE BY seq COLUMNS * EXCEPT (op, seq)"
)
# The further clauses, and what they mean to the model.
TARGETS = {
    "latest": ("", {}),
    "patched": ("IGNORE NULL UPDATES", {"ignored": {0, 1}}),
    "history": ("STORED AS SCD TYPE 2", {"tracked": {0, 1}}),
    "moves": ("STORED AS SCD TYPE 2 TRACK HISTORY ON city", {"tracked": {1}}),
    "mixed": (
        "IGNORE NULL UPDATES ON city STORED AS SCD TYPE 2 TRACK HISTORY ON * EXCEPT (name)",
        {"ignored": {1}, "tracked": {1}},
    ),
}


def model(changes, ignored=(), tracked=None):
    current, ended = {}, []
    for seq, op, key, *values in sorted(changes):
        for gone in list(current) if op == "T" else [key] if op == "D" and key in current else []:
            old, start = current.pop(gone)
            ended.append([gone, *old, start, seq])
        if op != "U":
            continue
        old, start = current.get(key, (None, seq))
        if old:
            values = [old[i] if value is None and i in ignored else value for i, value in enumerate(values)]
            if any(old[i] != values[i] for i in tracked or ()):
                ended.append([key, *old, start, seq])
                start = seq
        current[key] = (values, start)
    rows = ended + [[key, *values, start, None] for key, (values, start) in current.items()]
    rows = rows if tracked else [row[:3] for row in rows if row[-1] is None]
    return sorted(" ".join(map(str, row)) for row in rows)


def send(lake, changes):
    lake.rows("INSERT INTO feed VALUES " + ", ".join(str(change).replace("None", "NULL") for change in changes))


def start(lake, text):
    lake.rows("CREATE TABLE feed (seq INT, op STRING, id INT, name STRING, city STRING)")
    folder = Folder(lake)
    folder.write("code/a.sql", text)
    return folder


@pytest.mark.parametrize(("seed", "using"), [(1, "delta"), (2, "iceberg"), (3, "delta")])
def test_any_order_and_any_batches(lake, seed, using):
    rng = random.Random(seed)
    folder = start(
        lake,
        "".join(
            f"CREATE STREAMING TABLE {name} USING {using};"
            f"CREATE FLOW into_{name} AS AUTO CDC INTO {name} FROM STREAM(feed) {CLAUSES} {clauses};\n"
            for name, (clauses, _) in TARGETS.items()
        ),
    )
    changes = [
        (
            seq,
            rng.choice("UUUUD"),
            rng.choice([1, 2, 3, 4, None]),
            rng.choice(["a", "b", None]),
            rng.choice(["x", None]),
        )
        for seq in range(60)
    ]
    changes[25] = (25, "T", None, None, None)
    rng.shuffle(changes)
    for begin, end in itertools.pairwise([0, 15, 17, 35, 36, 60]):
        send(lake, changes[begin:end] + changes[:1])
        folder.run()
        for name, (_, meaning) in TARGETS.items():
            assert folder.rows(f"TABLE {name}") == model(changes[:end], **meaning), name


def test_a_late_change_splits_a_version_and_undo_forgets_it(lake):
    folder = start(
        lake, f"CREATE STREAMING TABLE t; APPLY CHANGES INTO t FROM STREAM(feed) {CLAUSES} STORED AS SCD TYPE 2"
    )
    send(lake, [(1, "U", 1, "Ada", "Oban"), (9, "D", 1, None, None)])
    folder.run()
    send(lake, [(5, "U", 1, "Ada", "Wick")])
    assert folder.run()["t"]["method"] == "incremental"
    split = ["Oban 1 5", "Wick 5 9"]
    assert folder.rows("SELECT city, __START_AT, __END_AT FROM t") == split
    assert lake.run("undo", folder.path).returncode == 0
    assert folder.rows("SELECT city, __START_AT, __END_AT FROM t") == ["Oban 1 9"]
    folder.run()
    assert folder.rows("SELECT city, __START_AT, __END_AT FROM t") == split


def test_ties_do_not_depend_on_arrival(lake):
    folder = start(lake, f"CREATE STREAMING TABLE t FLOW AUTO CDC FROM STREAM feed {CLAUSES}")
    send(lake, [(1, "U", 1, "a", None), (1, "U", 2, "b", None), (1, "D", 3, None, None)])
    folder.run()
    send(lake, [(1, "U", 1, "b", None), (1, "U", 2, "a", None), (1, "U", 3, "a", None)])
    folder.run()
    assert folder.rows("SELECT id, name FROM t") == ["1 b", "2 b"]


def test_two_flows_a_struct_sequence_and_odd_columns(lake):
    clauses = "KEYS (id, `part no`) SEQUENCE BY (seq, op) COLUMNS id, `part no`, tags"
    source = "SELECT *, 0 AS `part no`, map('name', name) AS tags FROM"
    folder = start(
        lake,
        f"""
        CREATE STREAMING TABLE t USING iceberg;
        CREATE FLOW live AS AUTO CDC INTO t FROM ({source} STREAM feed) {clauses};
        CREATE FLOW old AS AUTO CDC ONCE INTO t
          FROM ({source} VALUES (1, 'A', 1, 'old'), (1, 'A', 2, 'old') v(seq, op, id, name)) {clauses};
        """,
    )
    folder.run()
    send(lake, [(1, "U", 1, "new", None), (0, "U", 2, "older", None)])
    folder.run()
    assert folder.rows("SELECT id, tags.name FROM t") == ["1 new", "2 old"]


def test_changes_without_a_sequence_stop_the_run_unless_a_rule_takes_them(lake):
    flow = f"CREATE FLOW f AS AUTO CDC INTO t FROM STREAM feed {CLAUSES}"
    folder = start(lake, f"CREATE STREAMING TABLE t; {flow}")
    send(lake, [(None, "U", 1, "a", None), (1, "U", 2, "b", None)])
    assert "[AUTOCDC_NULL_SEQUENCE]" in folder.error()
    rule = "CONSTRAINT ordered EXPECT (seq IS NOT NULL) ON VIOLATION QUARANTINE"
    folder.write("code/a.sql", f"CREATE STREAMING TABLE t ({rule}); {flow}")
    folder.run()
    assert folder.rows("SELECT id FROM t") == ["2"]
    assert folder.rows("SELECT reason FROM t_quarantine") == ["ordered"]


def test_a_new_column_is_taken_and_new_keys_need_a_full_refresh(lake):
    text = f"CREATE STREAMING TABLE t; AUTO CDC INTO t FROM STREAM feed {CLAUSES}"
    folder = start(lake, text.replace("(op, seq)", "(op, seq, city)"))
    send(lake, [(1, "U", 1, "a", "x")])
    folder.run()
    folder.write("code/a.sql", text)
    send(lake, [(2, "U", 2, "a", "y")])
    folder.run()
    assert folder.rows("TABLE t") == ["1 a None", "2 a y"]
    folder.write("code/a.sql", text.replace("KEYS (id)", "KEYS (name)"))
    send(lake, [(3, "U", 3, "a", "z")])
    assert "--full-refresh" in folder.error()
    folder.run("--full-refresh-all")
    assert folder.rows("TABLE t") == ["3 a z"]
