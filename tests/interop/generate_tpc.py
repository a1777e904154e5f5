"""Usage: generate_tpc.py tpch|tpcds SCALE FOLDER. Writes the tables as Parquet, and the queries as queries.json."""

import json
import re
import sys
from pathlib import Path

import duckdb

benchmark, scale, folder = sys.argv[1], float(sys.argv[2]), Path(sys.argv[3])
database = duckdb.connect(config={"autoinstall_known_extensions": False})
packages = Path(duckdb.__file__).parent.parent
database.load_extension(str(next(packages.glob(f"duckdb_extension_{benchmark}/**/*.duckdb_extension"))))
database.execute(f"CALL {'dbgen' if benchmark == 'tpch' else 'dsdgen'}(sf = {scale})")
for (table,) in database.execute("SHOW TABLES").fetchall():
    database.table(table).write_parquet(str(folder / f"{table}.parquet"))

texts = [text for (text,) in database.execute(f"SELECT query FROM {benchmark}_queries() ORDER BY query_nr").fetchall()]
# Spark quotes names with backticks.
(folder / "queries.json").write_text(json.dumps([re.sub(r'"([^"]*)"', r"`\1`", text).strip() for text in texts]))
