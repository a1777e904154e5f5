import { History } from "lucide-react";
import { Empty } from "../components/states";
import { count, duration, time } from "../lib/format";
import type { RunSummary } from "./types";

/** One table's counts in each run that updated it. */
export function PastRuns({ runs, table }: { runs: RunSummary[]; table: string }) {
  const updates = runs.flatMap((run) =>
    run.tables.filter(({ name }) => name === table).map((counts) => ({ ...run, ...counts })),
  );
  if (updates.length === 0) return <Empty icon={History} title="No recent run has updated this table" />;
  const most = Math.max(1, ...updates.flatMap(({ read, written }) => [read ?? 0, written]));
  const bar = (rows: number | null) => ({ width: `${(100 * (rows ?? 0)) / most}%` });
  return (
    <div className="scroll">
      <table className="list">
        <thead>
          <tr>
            <th>Run</th>
            <th>Started</th>
            <th className="run-bars">
              <span className="key read" /> read <span className="key written" /> written
            </th>
            <th className="number">Read</th>
            <th className="number">Written</th>
            <th className="number">Quarantined</th>
            <th className="number">In the table</th>
            <th className="number">Took</th>
          </tr>
        </thead>
        <tbody>
          {updates.map(({ run, started_ms, read, written, quarantined, rows, ms }) => (
            <tr key={run}>
              <td>
                <strong>{run}</strong>
              </td>
              <td className="muted nowrap">{time(started_ms)}</td>
              <td className="run-bars">
                <div className="read" style={bar(read)} />
                <div className="written" style={bar(written)} />
              </td>
              <td className="number">{read !== null && count(read)}</td>
              <td className="number">{count(written)}</td>
              <td className={`number toned ${quarantined > 0 ? "warn" : "plain"}`}>{count(quarantined)}</td>
              <td className="number">{rows !== null && count(rows)}</td>
              <td className="number muted">{duration(ms)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
