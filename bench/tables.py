"""Times loading, merging and compacting beside the peers, on both table formats."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measure import ROOT, Failed, Measured, lochan, measure, prepared_data
from peers import newest_metadata, peers_for
from workloads import WORKLOADS, Load, Merge, Work, ddl, merge_sql, starting_table

FORMATS = ["delta", "iceberg"]
# A peer that needs this many times Lochan's time is stopped: it is not the fastest.
PATIENCE = 20


def with_lochan(work: Work, table_format: str, data: Path, lake: Path) -> Measured:
    if isinstance(work, Load):
        options = ["--table", "t", "--schema", ddl(work.columns), "--format", table_format]
        return lochan(lake, "ingest", data / work.file, *options)
    return lochan(lake, "sql", "-e", merge_sql(work, data) if isinstance(work, Merge) else "OPTIMIZE t")


def run_once(engine: str, workload: str, table_format: str, data: Path, scale: float, limit: float) -> Measured:
    """Its output is the count and a checksum of the table that the engine left."""
    work = WORKLOADS[workload]
    with tempfile.TemporaryDirectory(dir=data) as folder:
        lake = Path(folder)
        table = lake / "default/t"
        if statements := starting_table(work, table_format, data, scale):
            lochan(lake, "sql", "-e", "; ".join(statements))
        if engine == "lochan":
            done = with_lochan(work, table_format, data, lake)
        else:
            arguments = (engine, workload, table_format, data, table)
            done = measure(sys.executable, ROOT / "bench/peers.py", *arguments, limit_seconds=limit)
        path = table if table_format == "delta" else newest_metadata(table)
        query = f"SELECT count(*), sum(hash(*)) FROM {table_format}.`{path}`"
        answer = lochan(lake, "sql", "--format", "csv", "-e", query).output.rpartition("\n")[2]
        return Measured(done.seconds if engine == "lochan" else float(done.output), done.megabytes, answer)


def compare(workload: str, table_format: str, data: Path, scale: float, runs: int) -> None:
    def median(engine: str, limit: float) -> Measured:
        all_runs = [run_once(engine, workload, table_format, data, scale, limit) for _ in range(runs)]
        seconds = statistics.median(run.seconds for run in all_runs)
        return Measured(seconds, max(run.megabytes for run in all_runs), all_runs[0].output)

    ours = median("lochan", 0)
    times = []
    notes = []
    for peer in peers_for(WORKLOADS[workload], table_format):
        try:
            theirs = median(peer, 5 + PATIENCE * ours.seconds)
        except Failed as failure:
            notes.append(f"{peer}: {failure}")
            continue
        if theirs.output == ours.output:
            times.append(theirs.seconds)
            notes.append(f"{peer} {theirs.seconds:.2f} s")
        else:
            notes.append(f"{peer}: another answer, {theirs.output} for our {ours.output}")
    ratio = f"{ours.seconds / min(times):.2f}" if times else ""
    cells = [f"{workload}, {table_format}", f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB", "; ".join(notes), ratio]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}")
    parser.add_argument("--format", choices=FORMATS)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    data = prepared_data("tables", options.scale)
    print("| Work | Lochan | Peers | Ratio |\n|---|---|---|---|")
    for table_format in [options.format] if options.format else FORMATS:
        for workload in options.workloads or WORKLOADS:
            compare(workload, table_format, data, options.scale, options.runs)


if __name__ == "__main__":
    main()
