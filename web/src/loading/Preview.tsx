import { CircleCheck, FileCheck } from "lucide-react";
import { useMemo, useState } from "react";
import type { LoadCounts, LoadPreview } from "../api/types";
import { Choice } from "../components/controls";
import { Grid, sourceOf } from "../components/Grid";
import { Empty, Message, Notice } from "../components/states";
import { count, plural } from "../lib/format";

export function Equation({ counts }: { counts: LoadCounts }) {
  return (
    <span className="nowrap">
      {plural(counts.read, "record")} read = <strong className="toned good">{count(counts.loaded)} loaded</strong> +{" "}
      <strong className={`toned ${counts.quarantined > 0 ? "warn" : "plain"}`}>
        {count(counts.quarantined)} quarantined
      </strong>
    </span>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <Notice tone="info">
      <ul className="notes">
        {notes.map((note, i) => (
          <li key={i}>
            <Message text={note} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function Rejects({ rejects }: Pick<LoadPreview, "rejects">) {
  if (rejects.length === 0) return <Empty icon={CircleCheck} title="Every record fits" />;
  return (
    <div className="scroll">
      <table className="list">
        <thead>
          <tr>
            <th className="number">Line</th>
            <th>Record</th>
            <th>Reason</th>
          </tr>
        </thead>
        <tbody>
          {rejects.map(({ line, raw, reason }, i) => (
            <tr key={i}>
              <td className="number muted">{count(line)}</td>
              <td className="mono break">{raw}</td>
              <td className="break">{reason}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Preview({ preview, stamp }: { preview: LoadPreview; stamp: number }) {
  const [shown, setShown] = useState<"rows" | "rejects">("rows");
  const source = useMemo(() => sourceOf(preview.columns, preview.rows), [preview]);
  const { counts } = preview;
  return (
    <>
      <div className="toolbar wrap">
        <Choice
          label="Records to show"
          value={shown}
          onChange={setShown}
          options={[
            { value: "rows", text: "To the table" },
            { value: "rejects", text: `To quarantine (${count(counts.quarantined)})` },
          ]}
        />
        <span className="grow" />
        <span className="muted">{preview.whole ? "Preview:" : "Preview of the start:"}</span>
        <Equation counts={counts} />
      </div>
      <Notes notes={preview.notes} />
      {shown === "rejects" ? (
        <Rejects rejects={preview.rejects} />
      ) : preview.rows.length > 0 ? (
        <Grid key={stamp} source={source} />
      ) : (
        <Empty
          icon={FileCheck}
          title={counts.read === 0 ? "There is nothing new to load" : "No record fits these options"}
        />
      )}
    </>
  );
}
