"""Does one workload with one peer, and prints the seconds that it took after the peer's imports and start-up.

peers.py PEER WORKLOAD FORMAT DATA TABLE
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workloads import WORKLOADS, Load, Merge, Work, ddl, merge_sql

Job = Callable[[], object]


def peers_for(work: Work, table_format: str) -> list[str]:
    """Those that have the operation."""
    if isinstance(work, Load):
        return ["duckdb"] if work.has_bad_rows else ["polars", "arrow", "duckdb", "sail"]
    if table_format == "delta":
        return ["delta-rs", "sail"] if isinstance(work, Merge) else ["delta-rs"]
    return ["pyiceberg", "sail"] if isinstance(work, Merge) else []


def newest_metadata(table: Path) -> Path:
    return max(table.glob("metadata/*.metadata.json"), key=lambda path: path.stat().st_mtime_ns)


def arrow_schema(work: Load) -> Any:
    import pyarrow as pa

    kinds = {"BIGINT": pa.int64(), "INT": pa.int32(), "DECIMAL(12,2)": pa.decimal128(12, 2), "DATE": pa.date32()}
    return pa.schema([(name, kinds.get(kind, pa.string())) for name, kind in work.columns.items()])


def iceberg_catalog(table: Path) -> Any:
    from pyiceberg.catalog.sql import SqlCatalog

    table.parent.mkdir(parents=True, exist_ok=True)
    catalog = SqlCatalog("bench", uri=f"sqlite:///{table.parent}/catalog.db", warehouse=str(table.parent))
    catalog.create_namespace("default")
    return catalog


def arrow_writer(work: Load, table_format: str, table: Path) -> Callable[[Any], object]:
    """Writes a stream of Arrow batches with delta-rs or PyIceberg."""
    from deltalake import write_deltalake

    if table_format == "delta":
        return lambda batches: write_deltalake(table, batches)
    created = iceberg_catalog(table).create_table("default.t", arrow_schema(work), location=str(table))
    return lambda batches: created.append(batches)


def with_arrow(work: Load, table_format: str, data: Path, table: Path) -> Job:
    from pyarrow import csv

    write = arrow_writer(work, table_format, table)
    parsing = csv.ParseOptions(newlines_in_values=work.has_line_breaks)
    types = csv.ConvertOptions(column_types=arrow_schema(work))
    return lambda: write(csv.open_csv(data / work.file, parse_options=parsing, convert_options=types))


def with_duckdb(work: Load, table_format: str, data: Path, table: Path) -> Job:
    import duckdb

    write = arrow_writer(work, table_format, table)
    connection = duckdb.connect()
    options = f"header = true, auto_detect = false, columns = {work.columns}, store_rejects = {work.has_bad_rows}"
    return lambda: write(connection.execute(f"FROM read_csv(?, {options})", [str(data / work.file)]).to_arrow_reader())


def with_polars(work: Load, table_format: str, data: Path, table: Path) -> Job:
    import deltalake  # noqa: F401
    import polars as pl
    import pyarrow.dataset  # noqa: F401

    rows = pl.scan_csv(data / work.file, schema=pl.Schema(arrow_schema(work)))
    if table_format == "delta":
        return lambda: rows.sink_delta(str(table))
    created = iceberg_catalog(table).create_table("default.t", arrow_schema(work), location=str(table))
    return lambda: rows.sink_iceberg(created, mode="append")


def with_delta_rs(work: Work, table_format: str, data: Path, table: Path) -> Job:
    from deltalake import DeltaTable
    from pyarrow import parquet

    if not isinstance(work, Merge):
        return lambda: DeltaTable(table).optimize.compact()
    return lambda: (
        DeltaTable(table)
        .merge(parquet.read_table(data / work.file), "t.id = s.id", "s", "t")
        .when_matched_update_all()
        .when_not_matched_insert_all()
        .execute()
    )


def with_pyiceberg(work: Merge, table_format: str, data: Path, table: Path) -> Job:
    from pyarrow import parquet

    registered = iceberg_catalog(table).register_table("default.t", str(newest_metadata(table)))
    return lambda: registered.upsert(parquet.read_table(data / work.file), ["id"])


def with_sail(work: Load | Merge, table_format: str, data: Path, table: Path) -> Job:
    from pysail.spark import SparkConnectServer
    from pyspark.sql import SparkSession

    server = SparkConnectServer(ip="127.0.0.1")
    server.start()
    spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
    spark.sql("SELECT 1").collect()

    def job() -> object:
        if isinstance(work, Merge):
            spark.sql(f"CREATE TABLE t USING {table_format} LOCATION '{table}'")
            spark.sql(merge_sql(work, data)).collect()
        else:
            rows = spark.read.csv(str(data / work.file), ddl(work.columns), header=True, multiLine=work.has_line_breaks)
            rows.write.format(table_format).save(str(table))
        return server

    return job


PEERS: dict[str, Callable[[Any, str, Path, Path], Job]] = {
    "arrow": with_arrow,
    "duckdb": with_duckdb,
    "polars": with_polars,
    "delta-rs": with_delta_rs,
    "pyiceberg": with_pyiceberg,
    "sail": with_sail,
}


def main() -> None:
    peer, workload, table_format, data, table = sys.argv[1:]
    job = PEERS[peer](WORKLOADS[workload], table_format, Path(data), Path(table))
    start = time.perf_counter()
    job()
    print(time.perf_counter() - start, flush=True)
    # A peer's shutdown is not part of the work.
    os._exit(0)


if __name__ == "__main__":
    main()
