import { useRef } from "react";
import { Card } from "../components/controls";
import { Message, Notice } from "../components/states";
import { duration, plural, time } from "../lib/format";
import { Graph } from "./Graph";
import { isLive, StateIcon, states } from "./states";
import { TableDetail, type RunProps } from "./TableDetail";
import type { Report, TableReport } from "./types";
import "./pipelines.css";

/** "Run 3 · Dec 26, 2026, 9:14:02 AM · 1.2 s · 4 updated, 2 skipped" */
export function runText(report: Report) {
  if (report.kind === "dry_run") return `${plural(report.tables.length, "table")} in ${report.folder}`;
  const byState = [...Map.groupBy(report.tables, (table) => table.state)];
  return [
    report.undone_run === null ? `Run ${report.run}` : `Run ${report.run}, which undid run ${report.undone_run}`,
    time(report.started_ms),
    duration(report.updated_ms - report.started_ms),
    byState.map(([state, tables]) => `${tables.length} ${states[state].text.toLowerCase()}`).join(", "),
  ]
    .filter(Boolean)
    .join(" · ");
}

const causesOf = ({ update }: TableReport) =>
  (update?.flows ?? [])
    .flatMap(({ ledger }) => ledger?.steps.flatMap((step) => step.figures) ?? [])
    .filter((figure) => figure.rows > 0).length;

/** The table that failed, or else the one with the most to tell. */
const mostTelling = ({ tables }: Report) =>
  tables.find(({ state }) => state === "failed") ?? tables.toSorted((a, b) => causesOf(b) - causesOf(a))[0];

export function RunView(props: RunProps) {
  const { report, selection, onSelect } = props;
  const table = report.tables.find(({ name }) => name === selection.table) ?? mostTelling(report);
  const detail = useRef<HTMLDivElement>(null);
  function choose(name: string) {
    onSelect({ ...selection, table: name });
    detail.current?.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }
  return (
    <>
      {report.error && (
        <Notice tone="bad">
          <pre className="run-error">{report.error.trim()}</pre>
        </Notice>
      )}
      {report.warnings.length > 0 && (
        <Notice tone="warn">
          <ul className="warnings" aria-label="Warnings">
            {report.warnings.map(({ table: name, message }, i) => (
              <li key={i}>
                {name && <button onClick={() => choose(name)}>{name}</button>} <Message text={message} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {table && (
        <Card>
          <Graph report={report} chosen={table.name} onChoose={choose} />
          {report.checks.length > 0 && (
            <footer className="row wrap run-checks">
              Checks
              {report.checks.map(({ name, origin, state }) => (
                <span key={name} className="row" title={origin}>
                  <StateIcon state={state} /> <code>{name}</code>{" "}
                  {state === "waiting" && !isLive(report.state) ? "not run" : states[state].text.toLowerCase()}
                </span>
              ))}
            </footer>
          )}
        </Card>
      )}
      <div ref={detail}>{table && <TableDetail {...props} table={table} />}</div>
    </>
  );
}
