import { FolderOpen, Workflow } from "lucide-react";
import { useState } from "react";
import { Link, Navigate, NavLink, useNavigate, useParams } from "react-router";
import { call } from "../api/client";
import { refreshCalls, useAddress, useCall } from "../api/hooks";
import { Button, Card, Input } from "../components/controls";
import { Dialog } from "../components/Dialog";
import { Empty, Loaded } from "../components/states";
import { ago, time } from "../lib/format";
import { Page } from "../shell/Page";
import { PipelinePage } from "./PipelinePage";
import { StateIcon, states } from "./states";

const pipelinePath = (name: string) => `/pipelines/${encodeURIComponent(name)}`;

function OpenButton({ look }: { look?: "primary" }) {
  const [folder, setFolder] = useState<string>();
  const navigate = useNavigate();
  async function open(path: string) {
    const name = await call("open-pipeline", { folder: path });
    await refreshCalls();
    await navigate(pipelinePath(name));
  }
  return (
    <>
      <Button icon={FolderOpen} look={look} onClick={() => setFolder("")}>
        Open a pipeline
      </Button>
      {folder !== undefined && (
        <Dialog title="Open a pipeline" verb="Open" act={() => open(folder)} onClose={() => setFolder(undefined)}>
          <p>
            Name the folder on this machine that holds its <code>spark-pipeline.yml</code>. It will write to this lake.
          </p>
          <Input
            label="Folder"
            required
            placeholder="sales"
            value={folder}
            onChange={({ target }) => setFolder(target.value)}
          />
        </Dialog>
      )}
    </>
  );
}

function Runs({ pipeline }: { pipeline: string }) {
  const [address] = useAddress();
  const runs = useCall("runs", { pipeline }).data ?? [];
  const chosen = address.get("run") ?? String(runs[0]?.run);
  return (
    <>
      {runs.length > 0 && <h2>Runs</h2>}
      {runs.map(({ run, kind, state, started_ms }, i) => (
        <Link
          key={run}
          className={`side-link ${states[state].tone} ${String(run) === chosen ? "active" : ""}`}
          to={pipelinePath(pipeline) + (i > 0 ? `?run=${run}` : "")}
          title={`${states[state].text}, ${time(started_ms)}`}
        >
          <StateIcon state={state} />
          <span className="grow">{kind === "undo" ? `Undo ${run}` : `Run ${run}`}</span>
          <span className="muted small">{ago(started_ms)}</span>
        </Link>
      ))}
    </>
  );
}

export function PipelinesSection() {
  const { name } = useParams();
  const pipelines = useCall("pipelines", null);
  if (name === undefined) {
    const first = pipelines.data?.[0];
    if (first) return <Navigate replace to={pipelinePath(first.name)} />;
    return (
      <Page title="Pipelines" about="Tables that are kept up to date together, with every row accounted for.">
        <Loaded query={pipelines}>
          {() => (
            <Card className="fill">
              <Empty icon={Workflow} title="No pipeline has run in this lake" actions={<OpenButton look="primary" />}>
                <code>lochan init sales</code> writes a working example into the folder <code>sales</code>. Open that
                here, and run it.
              </Empty>
            </Card>
          )}
        </Loaded>
      </Page>
    );
  }
  return (
    <>
      <aside className="sidebar narrow">
        <header>
          <OpenButton />
        </header>
        <nav aria-label="Pipelines and runs">
          <h2>Pipelines</h2>
          {pipelines.data?.map((pipeline) => (
            <NavLink key={pipeline.name} className="side-link" to={pipelinePath(pipeline.name)} title={pipeline.folder}>
              <Workflow />
              <span className="grow clip">{pipeline.name}</span>
            </NavLink>
          ))}
          <Runs pipeline={name} />
        </nav>
      </aside>
      <PipelinePage key={name} pipeline={name} />
    </>
  );
}
