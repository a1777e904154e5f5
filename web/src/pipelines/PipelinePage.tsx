import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowRight, Play, RotateCcw, Square } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { call, runJob } from "../api/client";
import { callOptions, refreshCalls, useAddress, useCall, useJob } from "../api/hooks";
import { Button } from "../components/controls";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Loaded } from "../components/states";
import { itemPath, LAKE_CATALOG, parseName } from "../lib/names";
import { Page } from "../shell/Page";
import { FigureRows, QuarantineRows } from "./rows";
import { runText, RunView } from "./RunView";
import { isLive, StateBadge } from "./states";
import type { Live } from "./TableDetail";
import type { Report, TableReport } from "./types";

const LIVE_POLL_MS = 200;
/** To notice a run that another process starts. */
const IDLE_POLL_MS = 2000;

function CatalogLink({ table }: { table: TableReport }) {
  if (!table.update || table.state === "staged") return null;
  return (
    <Link className="row small nowrap" to={itemPath([LAKE_CATALOG, ...parseName(table.name)].slice(-3))}>
      Open in the catalog <ArrowRight />
    </Link>
  );
}

function Run({ report }: { report: Report }) {
  const [address, change] = useAddress();
  const runs = useCall("runs", { pipeline: report.pipeline }).data ?? [];
  const selection = { table: address.get("table") ?? undefined, tab: address.get("tab") ?? undefined };
  const live: Live = {
    openFigure: (table, flow, figure) =>
      change({ table: table.name, flow: flow > 0 ? String(flow) : null, figure: String(figure.number) }),
    quarantine: (table) => table.state !== "staged" && <QuarantineRows table={table} />,
    catalogLink: (table) => <CatalogLink table={table} />,
  };
  const table = report.tables.find(({ name }) => name === selection.table);
  const flow = Number(address.get("flow"));
  const figures = table?.update?.flows[flow]?.ledger?.steps.flatMap((step) => step.figures);
  const figure = figures?.find(({ number }) => String(number) === address.get("figure"));
  return (
    <>
      <RunView
        report={report}
        runs={runs}
        selection={selection}
        onSelect={({ table, tab }) => change({ table: table ?? null, tab: tab ?? null })}
        live={live}
      />
      {table && figure && (
        <FigureRows table={table} flow={flow} figure={figure} onClose={() => change({ flow: null, figure: null })} />
      )}
    </>
  );
}

/** The graph of a pipeline that has not run, from a dry run. */
function Plan({ pipeline }: { pipeline: string }) {
  return (
    <Loaded query={useJob("run-pipeline", { pipeline, dryRun: true })} waiting="Reading the pipeline's files…">
      {(report) => <Run report={report} />}
    </Loaded>
  );
}

export function PipelinePage({ pipeline }: { pipeline: string }) {
  const [address, change] = useAddress();
  const [isConfirming, setConfirming] = useState(false);
  const running = useMutation({
    mutationFn: (fullRefresh: boolean) => runJob("run-pipeline", { pipeline, fullRefresh }),
  });
  const run = address.has("run") ? Number(address.get("run")) : undefined;
  const found = useQuery({
    ...callOptions("report", { pipeline, run }),
    refetchInterval: ({ state }) =>
      running.isPending || isLive(state.data?.report?.state) ? LIVE_POLL_MS : IDLE_POLL_MS,
  });
  const report = found.data?.report;
  useEffect(() => void refreshCalls(), [report?.run, report?.state]);

  function start(fullRefresh: boolean) {
    change({ run: null });
    running.mutate(fullRefresh);
  }
  const isBusy = running.isPending || isLive(report?.state);
  const actions = (
    <>
      <Button icon={RotateCcw} disabled={isBusy || !report} onClick={() => setConfirming(true)}>
        Full refresh
      </Button>
      {found.data?.stoppable ? (
        <Button look="danger" icon={Square} onClick={() => void call("stop-pipeline", { pipeline })}>
          Stop
        </Button>
      ) : (
        <Button look="primary" icon={Play} busy={isBusy} onClick={() => start(false)}>
          Run
        </Button>
      )}
    </>
  );
  // A run that fails before it has a number leaves no record.
  const unrecorded = running.data?.error && running.data.run === 0 ? new Error(running.data.error) : running.error;
  return (
    <Page
      title={pipeline}
      badges={found.data && <StateBadge state={report?.state ?? "planned"} />}
      about={report && runText(report)}
      actions={actions}
    >
      {unrecorded && <ErrorNotice error={unrecorded} />}
      <Loaded query={found}>{() => (report ? <Run report={report} /> : <Plan pipeline={pipeline} />)}</Loaded>
      {isConfirming && (
        <Dialog
          danger
          title="Refresh every table from the start?"
          verb="Refresh all"
          act={() => Promise.resolve().then(() => start(true))}
          onClose={() => setConfirming(false)}
        >
          <p>
            Streaming tables are emptied and read their sources again, so rows whose files are gone will be missing.{" "}
            <code>lochan undo</code> takes the run back.
          </p>
        </Dialog>
      )}
    </Page>
  );
}
