// The JSON of src/pipeline/report.h and src/ledger, and the calls of src/ui/pipelines.cpp.
import type { Rows } from "../api/types";

export interface Figure {
  number: number;
  cause: string;
  text: string;
  rows: number;
  /** Whether its rows are lost, added, or neither. */
  sign: -1 | 0 | 1;
}

export interface Step {
  kind: string;
  text: string;
  /** Positions of earlier steps; the first one's rows go on through this step. */
  inputs: number[];
  rows_in: number;
  figures: Figure[];
  rows_out: number;
}

export interface Ledger {
  steps: Step[];
  rows_written: number;
  balanced: boolean;
}

export interface ColumnUse {
  source: number;
  column: string;
  kind: string;
}

export interface Lineage {
  sources: { name: string }[];
  columns: { name: string; type: string; from: ColumnUse[] }[];
  rows: ColumnUse[];
}

export interface Update {
  run: number;
  started_ms: number;
  ended_ms: number;
  method: string;
  reason: string;
  rows_written: number;
  rows_removed: number;
  rows_quarantined: number;
  rows: number | null;
  flows: { name: string; ledger: Ledger | null; lineage: Lineage }[];
  rules: { name: string; action: string; violations: number | null }[];
}

export type TableState = "waiting" | "running" | "staged" | "updated" | "skipped" | "failed" | "not_updated";
export type RunState = "running" | "committing" | "succeeded" | "failed" | "interrupted" | "planned";

export interface TableReport {
  name: string;
  kind: "streaming_table" | "materialized_view" | "view" | "temporary_view";
  origin: string;
  inputs: string[];
  quarantine: string;
  state: TableState;
  reason: string;
  update: Update | null;
}

export interface Report {
  pipeline: string;
  folder: string;
  run: number;
  kind: "run" | "dry_run" | "undo";
  undone_run: number | null;
  state: RunState;
  started_ms: number;
  updated_ms: number;
  tables: TableReport[];
  checks: { name: string; origin: string; state: "waiting" | "passed" | "skipped" | "failed" }[];
  warnings: { kind: string; table: string; message: string }[];
  error: string;
}

/** A past run, with the counts of each table that it updated. */
export interface RunSummary extends Pick<Report, "run" | "kind" | "state" | "started_ms"> {
  tables: {
    name: string;
    read: number | null;
    written: number;
    quarantined: number;
    rows: number | null;
    ms: number;
  }[];
}

export interface PipelineCalls {
  pipelines: [null, { name: string; folder: string }[]];
  "open-pipeline": [{ folder: string }, string];
  runs: [{ pipeline: string }, RunSummary[]];
  /** Of the last run, unless one is named. */
  report: [{ pipeline: string; run?: number }, { report: Report | null; stoppable: boolean }];
  "stop-pipeline": [{ pipeline: string }, null];
}

export interface PipelineJobs {
  "run-pipeline": [{ pipeline: string; dryRun?: boolean; fullRefresh?: boolean }, Report, never];
  "figure-rows": [{ table: string; run: number; flow: number; figure: number }, Rows, never];
}
