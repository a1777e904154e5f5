import { Graph as Layout, layout } from "@dagrejs/dagre";
import { FileText, Table2, TriangleAlert } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { plural } from "../lib/format";
import { sourceText, StateIcon, states } from "./states";
import type { Report, TableReport } from "./types";

const HEIGHT = 46;
const OUTSIDE_HEIGHT = 30;
const LEAST_ZOOM = 0.72;

interface Point {
  x: number;
  y: number;
}

interface Box extends Point {
  width: number;
  height: number;
}

/** Leaves out the schema, if all the pipeline's tables are in one. */
function labeller(tables: string[]) {
  const schema = tables[0]?.replace(/[^.]*$/, "") ?? "";
  const isShared = tables.every((name) => name.startsWith(schema));
  return (name: string) => (isShared && tables.includes(name) ? name.slice(schema.length) : sourceText(name));
}

const isPath = (input: string) =>
  !/^[\w`]+(\.[\w`]+)+$/.test(input) || /\.(csv|tsv|json|parquet|txt|xml|gz)$/i.test(input);

/** `links` has each table's name, then its inputs. */
function layOut(links: [string, string[]][]) {
  const graph = new Layout().setGraph({
    rankdir: "LR",
    nodesep: 10,
    edgesep: 8,
    ranksep: 48,
    marginx: 18,
    marginy: 16,
  });
  const names = [...new Set([...links.map(([name]) => name), ...links.flatMap(([, inputs]) => inputs)])];
  // Nodes go by number, since the library keeps them in plain objects.
  const id = (name: string) => `n${names.indexOf(name)}`;
  const label = labeller(links.map(([name]) => name));
  const widthFor = (own: boolean) => {
    const longest = Math.max(...names.filter((_, i) => i < links.length === own).map((name) => label(name).length));
    return Math.min(Math.max(longest * 6.8 + (own ? 66 : 40), own ? 186 : 90), 230);
  };
  names.forEach((name, i) =>
    graph.setNode(id(name), { width: widthFor(i < links.length), height: i < links.length ? HEIGHT : OUTSIDE_HEIGHT }),
  );
  const pairs = links.flatMap(([to, inputs]) => inputs.map((from) => ({ from, to })));
  for (const { from, to } of pairs) graph.setEdge(id(from), id(to), {});
  layout(graph);

  const box = (name: string) => graph.node(id(name)) as Box;
  const edges = pairs.map(({ from, to }) => {
    // An edge that passes a column of nodes has a point in that column, between two in the gaps.
    const passed = (graph.edge(id(from), id(to)) as { points: Point[] }).points
      .slice(1, -1)
      .filter((_, i) => i % 2 === 1);
    const reach = widthFor(true) / 2;
    const stops = [
      ...passed.map(({ x, y }) => ({ x: x - reach, y, until: x + reach })),
      { x: box(to).x - box(to).width / 2, y: box(to).y, until: 0 },
    ];
    let x = box(from).x + box(from).width / 2;
    let y = box(from).y;
    let path = `M${x},${y}`;
    for (const stop of stops) {
      path += `C${(x + stop.x) / 2},${y} ${(x + stop.x) / 2},${stop.y} ${stop.x},${stop.y}`;
      [x, y] = [Math.max(stop.until, stop.x), stop.y];
      path += `H${x}`;
    }
    return { from, to, path };
  });
  const { width = 0, height = 0 } = graph.graph() as Partial<Box>;
  return { width, height, edges, nodes: names.map((name) => ({ ...box(name), name, label: label(name) })) };
}

function caption(report: Report, { state, update, kind }: TableReport) {
  if (kind.endsWith("view") && kind !== "materialized_view") return kind.replace("_", " ");
  if (report.state === "planned") return kind.replace("_", " ");
  const rows = update?.rows ?? null;
  const isSettled = state === "updated" || state === "skipped" || state === "staged";
  return states[state].text + (isSettled && rows !== null ? ` · ${plural(rows, "row")}` : "");
}

export function Graph({
  report,
  chosen,
  onChoose,
}: {
  report: Report;
  chosen?: string;
  onChoose: (table: string) => void;
}) {
  const shape = JSON.stringify(report.tables.map((table) => [table.name, table.inputs]));
  const { width, height, nodes, edges } = useMemo(() => layOut(JSON.parse(shape) as [string, string[]][]), [shape]);
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(width);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect.width ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const tables = new Map(report.tables.map((table) => [table.name, table]));

  return (
    <div className="graph" ref={frame} role="group" aria-label="The pipeline's tables">
      <div style={{ width, height, zoom: Math.min(1, Math.max(LEAST_ZOOM, (room - 1) / width)) }}>
        <svg width={width} height={height} aria-hidden>
          {edges.map(({ from, to, path }, i) => (
            <path
              key={i}
              d={path}
              className={
                tables.get(to)?.state === "running" ? "flowing" : from === chosen || to === chosen ? "near" : ""
              }
            />
          ))}
        </svg>
        {nodes.map(({ name, label, x, y, width, height }) => {
          const style = { left: x - width / 2, top: y - height / 2, width, height };
          const table = tables.get(name);
          if (!table) {
            return (
              <div key={name} className="node outside" style={style} title={name}>
                {isPath(name) ? <FileText /> : <Table2 />}
                <span className="clip">{label}</span>
              </div>
            );
          }
          return (
            <button
              key={name}
              className={`node ${table.state}`}
              style={style}
              title={name}
              aria-pressed={name === chosen}
              onClick={() => onChoose(name)}
            >
              <StateIcon state={report.state === "planned" ? "planned" : table.state} />
              <span className="grow">
                <strong className="clip">{label}</strong>
                <span className="clip muted">{caption(report, table)}</span>
              </span>
              {report.warnings.some((warning) => warning.table === name) && (
                <TriangleAlert className="toned warn" aria-label="has a warning" />
              )}
            </button>
          );
        })}
      </div>
    </div>
  );
}
