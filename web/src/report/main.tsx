// The page of `lochan status --html`: the same view of a run, over JSON inside the file, and with no rows of data.
import "../shell/base.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { runText, RunView } from "../pipelines/RunView";
import { StateBadge } from "../pipelines/states";
import type { Selection } from "../pipelines/TableDetail";
import type { Report, RunSummary } from "../pipelines/types";
import { Logo, ThemeButton } from "../shell/Brand";
import "./report.css";

const { report, runs } = JSON.parse(document.getElementById("report")?.textContent ?? "") as {
  report: Report;
  runs: RunSummary[];
};

function ReportPage() {
  const [selection, setSelection] = useState<Selection>({});
  return (
    <>
      <header className="topbar">
        <span className="brand">
          <Logo /> Lochan
        </span>
        <span className="grow muted">Pipeline report</span>
        <ThemeButton />
      </header>
      <main className="report stack">
        <header>
          <div className="row">
            <h1>{report.pipeline}</h1>
            <StateBadge state={report.state} />
          </div>
          <p className="muted">{runText(report)}</p>
        </header>
        <RunView report={report} runs={runs} selection={selection} onSelect={setSelection} />
      </main>
    </>
  );
}

document.title = `${report.pipeline}, run ${report.run} · Lochan`;
createRoot(document.getElementById("root") as HTMLElement).render(<ReportPage />);
