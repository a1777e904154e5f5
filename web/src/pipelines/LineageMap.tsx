import { useState } from "react";
import { sourceText } from "./states";
import type { ColumnUse, Lineage } from "./types";

const LINE_HEIGHT = 28;

const kindTexts: Record<string, string> = {
  identity: "copied",
  transformation: "computed",
  aggregation: "aggregated",
  window: "windowed",
};

/** Input columns on the left, the table's on the right. The one in focus lights up its lines. */
export function LineageMap({
  lineage,
  table,
  follow,
}: {
  lineage: Lineage;
  table: string;
  follow: (source: string) => (() => void) | undefined;
}) {
  const [focus, setFocus] = useState<{ side: "left" | "right"; line: number }>();
  const uses = lineage.columns.flatMap((column, i) => column.from.map((use) => ({ ...use, right: i + 1 })));
  const left = lineage.sources.flatMap(({ name }, source) => {
    const columns = [...new Set(uses.filter((use) => use.source === source).map((use) => use.column))];
    return columns.length === 0 ? [] : [undefined, ...columns].map((column) => ({ name, source, column }));
  });
  const links = uses.map((use) => ({
    ...use,
    left: left.findIndex(({ source, column }) => source === use.source && column === use.column),
  }));
  const isLit = (link: (typeof links)[number]) => focus !== undefined && link[focus.side] === focus.line;
  const named = (use: ColumnUse) => `${sourceText(lineage.sources[use.source]?.name ?? "")}.${use.column}`;
  const middle = (line: number) => (line + 0.5) * LINE_HEIGHT;
  const height = Math.max(left.length, lineage.columns.length + 1) * LINE_HEIGHT;
  const item = (side: "left" | "right", line: number) => ({
    className: links.some((link) => link[side] === line && isLit(link)) ? "lit" : "",
    tabIndex: 0,
    onMouseEnter: () => setFocus({ side, line }),
    onFocus: () => setFocus({ side, line }),
    onMouseLeave: () => setFocus(undefined),
    onBlur: () => setFocus(undefined),
  });

  return (
    <>
      <div className="lineage" style={{ lineHeight: `${LINE_HEIGHT}px` }}>
        <ul>
          {left.map(({ name, column }, line) => {
            const open = follow(name);
            return column === undefined ? (
              <li key={line} className="owner" title={name}>
                {open ? <button onClick={open}>{name}</button> : <span className="clip">{sourceText(name)}</span>}
              </li>
            ) : (
              <li key={line} {...item("left", line)}>
                <code className="clip">{column}</code>
              </li>
            );
          })}
        </ul>
        <svg viewBox={`0 0 100 ${height}`} height={height} preserveAspectRatio="none" aria-hidden>
          {links.map((link, i) => (
            <path
              key={i}
              className={`${link.kind} ${isLit(link) ? "lit" : focus ? "dim" : ""}`}
              d={`M0,${middle(link.left)} C50,${middle(link.left)} 50,${middle(link.right)} 100,${middle(link.right)}`}
            />
          ))}
        </svg>
        <ul>
          <li className="owner">{table}</li>
          {lineage.columns.map(({ name, from }, i) => (
            <li key={i} {...item("right", i + 1)}>
              <code className="clip grow">{name}</code>
              <span className="muted small nowrap">
                {[...new Set(from.flatMap(({ kind }) => kindTexts[kind] ?? []))].join(", ") || "no input column"}
              </span>
              <span className="unseen">from {from.map(named).join(", ")}</span>
            </li>
          ))}
        </ul>
      </div>
      {lineage.rows.length > 0 && (
        <dl className="facts padded small deciders">
          {[...Map.groupBy(lineage.rows, (use) => use.kind)].map(([kind, columns]) => [
            <dt key={kind}>Used to {kind.replace("_by", "")}</dt>,
            <dd key={`${kind} columns`} className="mono">
              {columns.map(named).join(", ")}
            </dd>,
          ])}
        </dl>
      )}
    </>
  );
}
