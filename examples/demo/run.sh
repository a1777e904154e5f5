#!/bin/sh
# Usage: run.sh LOCHAN LAKE. Takes made-up bicycle hires, with planted faults, from CSV to gold in a new lake.
set -eu
program=$1
lake=$2
here=$(dirname "$0")

lochan() { "$program" --lake "$lake" "$@"; }
step() { printf '\n== %s\n' "$1"; }
sql() {
    printf '> %s\n' "$1"
    lochan sql -e "$1"
}

if [ -e "$lake" ]; then
    echo "$lake exists. Name a new folder for the demo's lake." >&2
    exit 2
fi

step "Run the pipeline in $here. Its ledger accounts for every row."
lochan run "$here"

step "A record that does not fit, or breaks a rule, is in quarantine."
sql "SELECT line, raw, reason FROM bronze.rides_quarantine ORDER BY line"
sql "SELECT raw, reason FROM silver.rides_quarantine"

step "Query the result."
sql "SELECT * FROM gold.stations ORDER BY takings DESC"

step "Delete by mistake, then restore."
sql "DELETE FROM silver.rides WHERE minutes > 0"
sql "RESTORE TABLE silver.rides TO VERSION AS OF 0"
sql "SELECT count(*) AS rides FROM silver.rides"

step "Run it again. No file is loaded twice."
lochan run "$here"

printf '\nThe Delta tables are in %s. Look around with: %s --lake %s sql\n' "$lake" "$program" "$lake"
