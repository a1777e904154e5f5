import { Equal } from "lucide-react";
import type { ReactNode } from "react";
import { useAddress, useJob } from "../api/hooks";
import type { Cell, Difference } from "../api/types";
import { Badge, Select } from "../components/controls";
import type { GridRow } from "../components/Grid";
import { Downloads, ResultGrid } from "../components/Result";
import { Empty, Loaded } from "../components/states";
import { count } from "../lib/format";
import { lastPart } from "../lib/names";
import type { TabProps } from "./TablePage";

/** Changed rows come first and in pairs, so a block never parts one from its partner. */
function markChanges(block: Cell[][]): GridRow[] {
  return block.map((cells, row) => {
    const kind = cells[0];
    const tone = kind === "added" || kind === "after" ? "good" : "bad";
    if (kind === "added" || kind === "removed") {
      return { cells, marks: cells.map((_, i) => `${tone} tinted ${i === 0 ? "strong" : ""}`) };
    }
    const partner = block[kind === "before" ? row + 1 : row - 1];
    return {
      cells,
      marks: cells.map((cell, i) => (i === 0 ? "warn strong" : cell === partner?.[i] ? "" : `${tone} strong`)),
    };
  });
}

function ColumnChange({ before, after }: Difference["columns"][number]) {
  const text = (column: typeof before) => column && `${column.name} ${column.type}`;
  if (before && after) {
    return (
      <Badge tone="warn">
        column {text(before)} → {text(after)}
      </Badge>
    );
  }
  return after ? (
    <Badge tone="good">column added: {text(after)}</Badge>
  ) : (
    <Badge tone="bad">column removed: {text(before)}</Badge>
  );
}

interface Props extends TabProps {
  before: string;
  after: string;
  /** The controls that choose the versions. */
  children: ReactNode;
}

export function Comparison({ name, relation, before, after, children }: Props) {
  const [address, change] = useAddress();
  const key = address.getAll("key");
  const difference = useJob("diff", { name, before, after, key }, { version: [relation.stored, relation.columns] });
  const found = difference.data;
  const asksForKey = key.length > 0 || (found && (found.changed > 0 || (found.added > 0 && found.removed > 0)));
  const automatic = key.length === 0 && found ? found.key.join(", ") || "no key found" : "automatic";
  return (
    <>
      <div className="toolbar">
        {children}
        <span className="grow" />
        {found && found.rows.count > 0 && <Downloads rows={found.rows} name={`${lastPart(name)}-${before}-${after}`} />}
      </div>
      <div className="toolbar wrap">
        {found && (
          <>
            <span className="row" role="status">
              <Badge tone={found.added > 0 ? "good" : "plain"}>{count(found.added)} added</Badge>
              <Badge tone={found.removed > 0 ? "bad" : "plain"}>{count(found.removed)} removed</Badge>
              <Badge tone={found.changed > 0 ? "warn" : "plain"}>{count(found.changed)} changed</Badge>
            </span>
            {found.columns.map((column, i) => (
              <ColumnChange key={i} {...column} />
            ))}
          </>
        )}
        <span className="grow" />
        {asksForKey && (
          <Select
            inline
            label="Match by"
            value={key[0] ?? ""}
            onChange={(chosen) => change({ key: chosen || null })}
            options={[
              { value: "", text: automatic },
              ...relation.columns.map((column) => ({ value: column.name, text: column.name })),
            ]}
          />
        )}
      </div>
      <Loaded query={difference} waiting="Comparing the rows…">
        {({ rows }) =>
          rows.count > 0 ? (
            <ResultGrid rows={rows} mark={markChanges} />
          ) : (
            <Empty icon={Equal} title="These versions have the same rows" />
          )
        }
      </Loaded>
    </>
  );
}
