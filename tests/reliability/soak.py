"""Eight writers, two readers, OPTIMIZE and VACUUM on a table of each format, killed at random and held against a model.

    make soak KILLS=1000 SEED=7

Each writer owns a range of keys, so the model needs no order between writers. The seed fixes each one's statements and
the points at which it is killed; how the processes interleave is up to the machine.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import LOCHAN, Lake

WRITERS = 8
STATEMENTS = 4
CONFLICT = re.compile("(DELTA|ICEBERG)_CONCURRENT_")
# A running writer's files must be younger than this, or VACUUM may take them.
RETENTION_MINUTES = 1
TABLES = {
    "delta": f"""'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '5',
        'delta.deletedFileRetentionDuration' = 'interval {RETENTION_MINUTES} minutes'""",
    "iceberg": f"""'write.delete.mode' = 'merge-on-read', 'commit.manifest.min-count-to-merge' = '10',
        'write.metadata.delete-after-commit.enabled' = 'true',
        'history.expire.max-snapshot-age-ms' = '{RETENTION_MINUTES * 60_000}'""",
}


def random_change(chance, table, writer, step):
    """A statement, and what it does to the writer's rows, which are sorted pairs of a key and a value."""
    own = f"writer = {writer}"
    keys = [2 * step, 2 * step + 1]
    remainder = chance.randrange(3)
    kind = chance.choice(["insert", "insert", "update", "delete", "merge"])
    if kind == "insert":
        values = ", ".join(f"({writer}, {key}, {step})" for key in keys)
        return f"INSERT INTO {table} VALUES {values}", lambda rows: rows + [(key, step) for key in keys]
    if kind == "update":
        statement = f"UPDATE {table} SET value = value + 1 WHERE {own} AND key % 3 = {remainder}"
        return statement, lambda rows: [(key, value + (key % 3 == remainder)) for key, value in rows]
    if kind == "delete":
        statement = f"DELETE FROM {table} WHERE {own} AND value % 3 = {remainder}"
        return statement, lambda rows: [row for row in rows if row[1] % 3 != remainder]
    keys[1] = chance.randrange(2 * step)
    statement = f"""MERGE INTO {table} t USING (VALUES ({keys[0]}), ({keys[1]})) s(key) ON t.{own} AND t.key = s.key
        WHEN MATCHED THEN UPDATE SET value = t.value + 100
        WHEN NOT MATCHED THEN INSERT (writer, key, value) VALUES ({writer}, s.key, 0)"""

    def merge(rows):
        added = [(key, 0) for key in keys if key not in dict(rows)]
        return [(key, value + 100 * (key in keys)) for key, value in rows] + added

    return statement, merge


class Soak:
    def __init__(self, lake, kills, seed):
        self.lake, self.kills, self.seed = lake, kills, seed
        self.counts = Counter()
        self.lock = threading.Lock()
        self.stop = threading.Event()
        # Each state that a writer's rows have been in.
        self.states = {(table, writer): [[]] for table in TABLES for writer in range(WRITERS)}
        # What readers saw of a writer's rows, and the first state that it may have been.
        self.sightings = []

    def count(self, what):
        with self.lock:
            self.counts[what] += 1
            if self.counts["kills"] >= self.kills:
                self.stop.set()

    def rows_by_writer(self, table):
        found = {writer: [] for writer in range(WRITERS)}
        for writer, key, value in self.lake.rows(f"SELECT writer, key, value FROM {table} ORDER BY key, value"):
            found[int(writer)].append((int(key), int(value)))
        return found

    def run_and_kill(self, statements, chance, acknowledge):
        """Kills the process during some statement but its first, which is timed. Gives how many were answered."""
        command = [LOCHAN, "sql", "--format", "results", "--keep-going", "-e", ";".join(statements)]
        last, share = chance.randrange(len(statements) - 1), chance.random()
        answered = 0
        with subprocess.Popen(command, env=self.lake.environment, stdout=subprocess.PIPE, text=True) as process:
            started = time.monotonic()
            for line in process.stdout:
                if not line.endswith("\n"):
                    break
                took, started = time.monotonic() - started, time.monotonic()
                error = json.loads(line).get("error")
                assert not error or CONFLICT.match(error["class"]), f"{statements[answered]}: {error}"
                self.count("conflicts" if error else "statements")
                if not error:
                    acknowledge(answered)
                if answered == last:
                    time.sleep(share * took)
                    process.kill()
                answered += 1
        assert process.returncode in (0, 1, -9), f"exit status {process.returncode}"
        if answered < len(statements):
            assert process.returncode == -9
            self.count("kills")
        return answered

    def write_round(self, chance, table, writer, first_step):
        states = self.states[table, writer]
        statements, changes = zip(
            *(random_change(chance, table, writer, first_step + i) for i in range(STATEMENTS)), strict=True
        )
        answered = self.run_and_kill(statements, chance, lambda i: states.append(sorted(changes[i](states[-1]))))
        found = self.rows_by_writer(table)[writer]
        if found != states[-1]:
            assert answered < STATEMENTS and found == sorted(changes[answered](states[-1])), (
                f"{table}, writer {writer}: {found} after {statements[: answered + 1]}, but the model has {states[-1]}"
            )
            states.append(found)
            self.count("kills after the commit")

    def write(self, writer):
        chance = random.Random(f"{self.seed} {writer}")
        step = 1
        while not self.stop.is_set():
            self.write_round(chance, chance.choice(list(TABLES)), writer, step)
            step += STATEMENTS

    def read(self, table):
        while not self.stop.wait(0.2):
            firsts = [len(self.states[table, writer]) - 1 for writer in range(WRITERS)]
            for writer, rows in self.rows_by_writer(table).items():
                self.sightings.append((table, writer, firsts[writer], rows))
            self.count("reads")

    def keep_up(self):
        chance = random.Random(f"{self.seed} upkeep")
        statements = [f"{verb} {table}" for table in TABLES for verb in ("OPTIMIZE", "VACUUM")]
        while not self.stop.wait(0.5):
            chance.shuffle(statements)
            self.run_and_kill(statements, chance, lambda i: self.count(statements[i].split()[0]))

    def until_stopped(self, job, *arguments):
        try:
            job(*arguments)
        finally:
            self.stop.set()

    def verify(self):
        for table, writer, first, rows in self.sightings:
            assert rows in self.states[table, writer][first:], f"a reader saw {rows} of writer {writer} in {table}"
        self.lake.rows(
            "SET spark.databricks.delta.retentionDurationCheck.enabled = false;"
            + "".join(f"VACUUM {table} RETAIN 0 HOURS;" for table in TABLES)
        )
        for table in TABLES:
            assert self.rows_by_writer(table) == {writer: self.states[table, writer][-1] for writer in range(WRITERS)}
        done = self.lake.run("check")
        assert done.returncode == 0, done.stdout + done.stderr

    def run(self):
        for table, properties in TABLES.items():
            # Unpartitioned, so that OPTIMIZE puts several writers' rows in one file and they conflict.
            self.lake.rows(
                f"CREATE TABLE {table} (writer INT, key INT, value INT) USING {table} TBLPROPERTIES ({properties})"
            )
        jobs = [(self.write, writer) for writer in range(WRITERS)] + [(self.read, table) for table in TABLES]
        with ThreadPoolExecutor(len(jobs) + 1) as pool:
            for future in [pool.submit(self.until_stopped, *job) for job in [*jobs, (self.keep_up,)]]:
                future.result()
        self.verify()
        return self.counts


if __name__ == "__main__":
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else random.randrange(10**6)
    print(f"Seed {seed}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        counts = Soak(Lake(folder), int(sys.argv[1]), seed).run()
    print("Nothing was lost or doubled:", ", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
