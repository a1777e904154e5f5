"""Each record reaches the table or its quarantine once, whatever is loaded again and wherever a load is killed."""

import random
import shutil
import subprocess
import time

import pytest
from harness import LOCHAN

SCHEMA = ["--schema", "id INT, qty INT"]
FIRST = "id,qty\n1,1\n2,x\n"


def test_the_same_file_adds_nothing(ingest):
    path = ingest.write(FIRST)
    assert ingest.load(path, *SCHEMA) == (1, 1)
    assert ingest.load(path) == (0, 0)
    assert ingest.load(path, "--force") == (0, 0)
    assert len(ingest.lake.rows("DESCRIBE HISTORY t;")) == 1
    assert ingest.load(path, "--reload") == (1, 1)


@pytest.mark.parametrize(("before", "added"), [("\n", ""), ("", "\n"), ("\r", "\n")])
def test_a_grown_file_adds_its_new_records(ingest, before, added):
    first = FIRST.rstrip() + before
    ingest.load(ingest.write(first), *SCHEMA)
    assert ingest.load(ingest.write(first + added + "3,3\n4,y\n")) == (1, 1)
    assert ingest.table()[1] == [["1", "1"], ["3", "3"]]
    assert ingest.quarantine() == [["3", "2,x"], ["5", "4,y"]]


@pytest.mark.parametrize("changed", ["id,qty\n1,9\n2,2\n3,3\n", "id,qty\n1,1\n", "id,qty\n1,1\n2,25\n"])
def test_a_changed_file_stops_the_whole_load(ingest, changed):
    ingest.load(ingest.write("id,qty\n1,1\n2,2"))
    other, path = ingest.write("id,qty\n7,7\n", "a.csv"), ingest.write(changed)
    assert "--force" in ingest.refusal(other, path)
    assert len(ingest.table()[1]) == 2
    assert ingest.load(other, path, "--force") == (changed.count("\n"), 0)
    assert ingest.load(other, path) == (0, 0)


@pytest.mark.parametrize("is_new_table", [True, False])
def test_a_load_that_ends_between_its_two_commits(ingest, is_new_table):
    table = ingest.lake.path / "default/t"
    if not is_new_table:
        ingest.load(ingest.write("id,qty\n", "earlier.csv"), *SCHEMA)
    ingest.load(ingest.write(FIRST), *SCHEMA)
    if is_new_table:
        shutil.rmtree(table)
    else:
        for file in table.glob("_delta_log/00000000000000000001.*"):
            file.unlink()

    assert ingest.load(ingest.write(FIRST + "3,y\n"), *SCHEMA) == (1, 2)
    assert ingest.table()[1] == [["1", "1"]]
    assert ingest.quarantine() == [["3", "2,x"], ["4", "3,y"]]


def test_loads_killed_at_random_moments(ingest):
    rng = random.Random(1)
    text = "id,qty\n"
    for round_number in range(6):
        ids = range(round_number * 5000, (round_number + 1) * 5000)
        text += "".join(f"{i},{'x' if i % 1000 == 0 else 1}\n" for i in ids)
        path = ingest.write(text)
        command = [LOCHAN, "ingest", path, "--table", "t", *SCHEMA]
        with subprocess.Popen(command, env=ingest.lake.environment, stdout=subprocess.DEVNULL) as process:
            time.sleep(rng.uniform(0, 0.15))
            process.kill()
    ingest.load(path, *SCHEMA)
    assert ingest.lake.rows("SELECT count(*), count(DISTINCT id) FROM t;") == [["29970", "29970"]]
    assert [int(line) for line, _ in ingest.quarantine()] == list(range(2, 30002, 1000))
