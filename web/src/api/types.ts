// What the server's calls take and give; see src/ui/api.cpp and src/explore.
import type { PipelineCalls, PipelineJobs } from "../pipelines/types";

/** The catalog, the schema, and perhaps an object in it. */
export type Name = string[];

export interface Failure {
  class: string;
  message: string;
}

export interface Column {
  name: string;
  type: string;
  family: "number" | "time" | "boolean" | "text" | "other";
  nullable: boolean;
  comment: string | null;
}

export type Cell = string | null;

/** A result that the server keeps. */
export interface Rows {
  id: string;
  columns: Column[];
  count: number;
  /** The query had more rows than are kept. */
  cut: boolean;
}

export type ItemKind = "table" | "view" | "volume";

export interface Schema {
  catalog: string;
  name: string;
  items: { name: string; kind: ItemKind }[];
}

export interface Summary {
  kind: "table" | "view";
  format: string;
  comment: string | null;
  columns: Column[];
  /** Of a Delta or Iceberg table. */
  stored?: { version: string; changedMs: number; rows: number | null; files: number; bytes: number };
}

export interface Relation extends Summary {
  location: string;
  external: boolean;
  properties: Record<string, string>;
  definition: string;
}

export interface ColumnProfile {
  /** Those that are not NULL. */
  values: number;
  distinct?: number;
  min?: Cell;
  max?: Cell;
  mean?: number | null;
  bins?: { count: number; min?: string; max?: string }[];
  commonest?: { value: string; count: number }[];
}

export interface Commit {
  version: string;
  timeMs: number;
  operation: string;
  parameters: Record<string, string>;
  metrics: Record<string, string>;
  note: string | null;
}

export interface Difference {
  columns: { before: Column | null; after: Column | null }[];
  key: string[];
  added: number;
  removed: number;
  changed: number;
  rows: Rows;
}

export interface Volume {
  location: string;
  external: boolean;
  mostUploadBytes: number;
  files: { name: string; bytes: number; changedMs: number; isFolder: boolean }[];
}

/** What is left out is found from the file. */
export interface LoadOptions {
  encoding?: string;
  delimiter?: string;
  header?: boolean;
  skip?: number;
  decimal?: string;
  dateOrder?: string;
  trim?: boolean;
  metadata?: boolean;
  reload?: boolean;
  format?: string;
  schema?: string;
}

export interface LoadForm extends LoadOptions {
  volume: Name;
  files: string[];
  table: Name;
}

export interface LoadCounts {
  read: number;
  loaded: number;
  quarantined: number;
}

export interface LoadProgress {
  step: string;
  done: number;
  total: number;
}

export interface LoadPreview {
  columns: Column[];
  rows: Cell[][];
  rejects: { line: number; raw: string; reason: string }[];
  delimiter: string;
  counts: LoadCounts;
  whole: boolean;
  notes: string[];
}

export interface ScriptFailure extends Failure {
  begin: number;
  end: number;
}

export interface ScriptOutcome {
  statements: number;
  rows: Rows | null;
  failure: ScriptFailure | null;
  warnings: string[];
}

/** It names columns. Saved queries store it, so its fields must keep their meaning. */
export interface ChartSpec {
  kind: "bar" | "line" | "scatter";
  x: string;
  y: string;
  series?: string;
}

export interface SavedQuery {
  id: string;
  name: string;
  sql: string;
  pinned: boolean;
  chart: ChartSpec | null;
}

export interface BuiltIn {
  name: string;
  parameters: string;
  description: string;
}

/** For each call, its arguments and its answer. */
export interface Calls extends PipelineCalls {
  lake: [null, { path: string; schemas: Schema[] }];
  schema: [{ name: Name }, { name: string; summary?: Summary; error?: Failure }[]];
  relation: [{ name: Name }, Relation];
  "data-files": [
    { name: Name },
    { count: number; bytes: number; largest: { path: string; bytes: number; rows: number | null; masked: boolean }[] },
  ];
  history: [{ name: Name }, Commit[]];
  volume: [{ name: Name; folder: string }, Volume];
  "delete-file": [{ name: Name; path: string }, null];
  functions: [null, BuiltIn[]];
  check: [{ sql: string; editor: string }, ScriptFailure | null];
  rows: [{ id: string; offset: number; count: number; sortBy?: number; descending?: boolean }, Cell[][]];
  "forget-rows": [{ id: string }, null];
  "saved-queries": [null, SavedQuery[]];
  "save-query": [Omit<SavedQuery, "id"> & { id?: string }, string];
  "delete-query": [{ id: string }, null];
}

/** For each call that may take long, its arguments, its result and its progress. */
export interface Jobs extends PipelineJobs {
  profile: [{ name: Name }, { rows: number; profiledRows: number; columns: ColumnProfile[] }, never];
  diff: [{ name: Name; before: string; after: string; key: string[] }, Difference, never];
  "preview-load": [LoadForm, LoadPreview, LoadProgress];
  load: [LoadForm, { counts: LoadCounts; quarantine: Name; notes: string[] }, LoadProgress];
  sql: [{ sql: string; editor?: string; onlyQueries?: boolean }, ScriptOutcome, never];
}
