"""Runs each fuzz target for some seconds: run.py BUILD SECONDS [TARGET...]

A target starts from its folder in corpus/, and keeps what it learns under BUILD. An input that fails is saved in that
folder of corpus/, where `make test` replays it: rename it for its fault, and commit it with the fix.
"""

import subprocess
import sys
from pathlib import Path

CORPUS = Path(__file__).parent / "corpus"
TARGETS = sorted(folder.name for folder in CORPUS.iterdir())


def add_sql_seeds(folder):
    for path in CORPUS.parent.parent.glob("sql/**/*.sql"):
        for number, statement in enumerate(path.read_text().split(";\n")):
            (folder / f"{path.parent.name}-{path.stem}-{number}").write_text(statement)


def fuzz(build, seconds, target):
    learned = build / "corpus" / target
    learned.mkdir(parents=True, exist_ok=True)
    if target == "sql":
        add_sql_seeds(learned)
    limits = [f"-max_total_time={seconds}", "-max_len=8192", "-timeout=20", "-rss_limit_mb=2048"]
    output = [f"-artifact_prefix={CORPUS / target}/", "-verbosity=0", "-print_final_stats=1"]
    print(f"Fuzzing {target}", flush=True)
    return subprocess.run([build / f"tests/fuzz_{target}", *limits, *output, learned, CORPUS / target]).returncode == 0


if __name__ == "__main__":
    failed = [target for target in sys.argv[3:] or TARGETS if not fuzz(Path(sys.argv[1]), sys.argv[2], target)]
    sys.exit(f"These found a fault: {', '.join(failed)}" if failed else 0)
