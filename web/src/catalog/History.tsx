import { History as HistoryIcon, RotateCcw } from "lucide-react";
import { useState } from "react";
import { execute } from "../api/client";
import { useAddress, useCall } from "../api/hooks";
import type { Commit, Name } from "../api/types";
import { Badge, Button, Card, IconButton, Select, type Tone } from "../components/controls";
import { Dialog } from "../components/Dialog";
import { Empty, Loaded } from "../components/states";
import { ago, count, time } from "../lib/format";
import { shortName, sqlName, sqlString } from "../lib/names";
import { Comparison } from "./Comparison";
import type { TabProps } from "./TablePage";

const LATEST = "latest";

/** Delta's and Iceberg's names for the metrics that count rows. */
const rowMetrics = {
  added: ["numTargetRowsInserted", "numOutputRows", "added-records"],
  updated: ["numTargetRowsUpdated", "numUpdatedRows"],
  deleted: ["numTargetRowsDeleted", "numDeletedRows", "deleted-records"],
};

function summary({ metrics, parameters, operation }: Commit): string {
  if (operation === "RESTORE") return `to ${parameters.version ?? parameters.timestamp ?? "an earlier version"}`;
  const counts = Object.entries(rowMetrics).flatMap(([verb, keys]) => {
    const rows = Number(keys.map((key) => metrics[key]).find((value) => value !== undefined) ?? 0);
    return rows > 0 ? `${count(rows)} ${verb}` : [];
  });
  return counts.join(", ");
}

function toneOf({ operation }: Commit): Tone {
  if (/DELETE|TRUNCATE/i.test(operation)) return "bad";
  if (/UPDATE|MERGE|OVERWRITE/i.test(operation)) return "warn";
  if (/WRITE|APPEND|CREATE|COPY/i.test(operation)) return "good";
  return operation === "RESTORE" ? "info" : "plain";
}

/** A snapshot id is too long to read. */
const versionText = (version: string) => (version.length > 9 ? `…${version.slice(-6)}` : version);

function RestoreDialog({
  name,
  commit,
  onRestored,
  onClose,
}: {
  name: Name;
  commit: Commit;
  onRestored: () => void;
  onClose: () => void;
}) {
  async function restore() {
    await execute(`RESTORE TABLE ${sqlName(name)} TO VERSION AS OF ${sqlString(commit.version)}`);
    onRestored();
  }
  return (
    <Dialog
      title={`Restore ${shortName(name)} to version ${versionText(commit.version)}?`}
      verb="Restore"
      act={restore}
      onClose={onClose}
    >
      <p>
        The table will have the rows and columns that it had on {time(commit.timeMs)}. The later versions stay in its
        history, so you can come back to them.
      </p>
    </Dialog>
  );
}

function Timeline({ name, relation, commits }: TabProps & { commits: Commit[] }) {
  const [address, change] = useAddress();
  const [restoring, setRestoring] = useState<Commit>();
  // The newest commit goes by "latest": in Iceberg the columns may have changed since it.
  const idAt = (i: number) => (i === 0 ? LATEST : (commits[i]?.version ?? ""));
  const before = address.get("from") ?? idAt(1);
  const after = address.get("to") ?? LATEST;
  const options = commits
    .map((commit, i) => ({
      value: idAt(i),
      text: `${versionText(commit.version)} · ${commit.operation}`,
    }))
    .filter((option, i, all) => all.findIndex(({ value }) => value === option.value) === i);
  const chosen = [after, before].map((id) => commits.findIndex((_, i) => idAt(i) === id));
  const earlier = before === LATEST ? undefined : commits.find((commit) => commit.version === before);

  return (
    <div className="history">
      <Card className="scroll">
        <ol className="timeline" aria-label="Versions">
          {commits.map((commit, i) => (
            <li key={i} className={`${toneOf(commit)} ${chosen.includes(i) ? "chosen" : ""}`}>
              <button
                className="grow"
                title={[time(commit.timeMs), commit.parameters.predicate, commit.note].filter(Boolean).join("\n")}
                onClick={() => change({ from: idAt(Math.min(i + 1, commits.length - 1)), to: idAt(i), key: null })}
              >
                <span className="row">
                  <strong className="number">{versionText(commit.version)}</strong>
                  <span className="clip operation">{commit.operation}</span>
                  {i === 0 && <Badge tone="accent">latest</Badge>}
                </span>
                <span className="muted small">{[ago(commit.timeMs), summary(commit)].filter(Boolean).join(" · ")}</span>
              </button>
              {i > 0 && (
                <IconButton
                  icon={RotateCcw}
                  label={`Restore to ${commit.version}`}
                  onClick={() => setRestoring(commit)}
                />
              )}
            </li>
          ))}
        </ol>
      </Card>
      <Card className="fill">
        {commits.length < 2 ? (
          <Empty icon={HistoryIcon} title="Nothing to compare yet">
            Each change to the table makes a new version. Then you can see here what differs, and go back.
          </Empty>
        ) : (
          <Comparison name={name} relation={relation} before={before} after={after}>
            <Select inline label="From" value={before} options={options} onChange={(from) => change({ from })} />
            <Select inline label="To" value={after} options={options} onChange={(to) => change({ to })} />
            {earlier && (
              <Button icon={RotateCcw} onClick={() => setRestoring(earlier)}>
                Restore {versionText(earlier.version)}
              </Button>
            )}
          </Comparison>
        )}
      </Card>
      {restoring && (
        <RestoreDialog
          name={name}
          commit={restoring}
          onRestored={() => change({ from: null, to: null })}
          onClose={() => setRestoring(undefined)}
        />
      )}
    </div>
  );
}

export function History(props: TabProps) {
  return (
    <Loaded query={useCall("history", { name: props.name })}>
      {(commits) => <Timeline {...props} commits={commits} />}
    </Loaded>
  );
}
