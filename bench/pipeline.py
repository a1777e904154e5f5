"""Times a pipeline's full run with and without the ledger, a run on 1% new input, and a run with nothing new."""

import argparse
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import ROOT, Failed, lochan, prepared_data

TOTALS = "SELECT count(*), sum(hash(*)) FROM gold"


def new_pipeline(folder: Path, files: list[Path], with_ledger: bool) -> Path:
    shutil.copytree(ROOT / "bench/orders", folder)
    with (folder / "spark-pipeline.yml").open("a") as spec:
        spec.write(f"configuration:\n  lochan.ledger.enabled: '{str(with_ledger).lower()}'\n")
    (folder / "landing").mkdir()
    for file in files:
        land(file, folder)
    return folder


def land(file: Path, pipeline: Path) -> None:
    (pipeline / "landing" / file.name).hardlink_to(file)


def one_round(data: Path) -> dict[str, float]:
    *first_files, last_file = sorted((data / "landing").iterdir())
    with tempfile.TemporaryDirectory(dir=data) as scratch:
        counted = new_pipeline(Path(scratch, "counted"), first_files, with_ledger=True)
        uncounted = new_pipeline(Path(scratch, "uncounted"), first_files, with_ledger=False)

        def run(pipeline: Path, *flags: str) -> float:
            return lochan(pipeline / "lake", "run", pipeline, *flags).seconds

        times = {"uncounted": run(uncounted), "full": run(counted)}
        land(last_file, counted)
        times["new"] = run(counted)
        times["idle"] = run(counted)
        times["select"] = lochan(counted / "lake", "sql", "-e", "SELECT 1").seconds

        land(last_file, uncounted)
        run(uncounted, "--full-refresh-all")
        if len({lochan(pipeline / "lake", "sql", "-e", TOTALS).output for pipeline in (counted, uncounted)}) != 1:
            raise Failed("the incremental run and the full one gave different tables")
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    data = prepared_data("pipeline", options.scale)
    rounds = defaultdict(list)
    for _ in range(options.runs):
        for name, seconds in one_round(data).items():
            rounds[name].append(seconds)
    median = {name: statistics.median(times) for name, times in rounds.items()}

    print("| Run | Time | Compared with | Ratio |\n|---|---|---|---|")
    for label, name, other_label, other in [
        ("Full, with the ledger", "full", "The same without it", "uncounted"),
        ("1% new input", "new", "The full run", "full"),
        ("Nothing new", "idle", "`lochan sql -e 'SELECT 1'`", "select"),
    ]:
        ours, theirs = median[name], median[other]
        print(f"| {label} | {ours:.3f} s | {other_label}, {theirs:.3f} s | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
