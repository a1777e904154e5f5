import type { Figure, Ledger, Step } from "./types";

/** The width of the most rows, and the least by which any figure changes the width, so that one row still shows. */
export const RIVER_WIDTH = 190;
const LEAST_CHANGE = 3;

/** One line of the drawing. `before` and `after` are the river's widths at its top and bottom. */
export type Reach = { before: number; after: number; rows: number } & (
  { kind: "step"; step: Step; others: Step[] } | { kind: "figure"; figure: Figure }
);

/** The steps from a source to `last`, each the first input of the next. */
export function lineTo(ledger: Ledger, last: Step): Step[] {
  const first = ledger.steps[last.inputs[0] ?? -1];
  return [...(first ? lineTo(ledger, first) : []), last];
}

export const otherInputs = (ledger: Ledger, step: Step) => step.inputs.slice(1).flatMap((i) => ledger.steps[i] ?? []);

export function reachesOf(ledger: Ledger, line: Step[]): Reach[] {
  const counted = line.flatMap((step) => {
    let rows = step.rows_in;
    const others = otherInputs(ledger, step);
    // A join always has several figures, most of them empty. Elsewhere a figure's text says all that the step's would.
    const figures = step.figures.filter((figure) => figure.rows > 0 || others.length === 0);
    return [
      ...(step.inputs.length === 1 ? [] : [{ kind: "step" as const, step, others, rows }]),
      ...figures.map((figure) => ({ kind: "figure" as const, figure, rows: (rows += figure.sign * figure.rows) })),
    ];
  });
  const most = Math.max(1, ...counted.map(({ rows }) => rows));
  const scaled = (rows: number) => (rows === 0 ? 0 : Math.max(LEAST_CHANGE, (RIVER_WIDTH * rows) / most));
  let width = scaled(counted[0]?.rows ?? 0);
  return counted.map((reach) => {
    const before = width;
    const change = reach.kind === "figure" ? reach.figure.sign * reach.figure.rows : 0;
    if (change > 0) width = Math.max(scaled(reach.rows), before + LEAST_CHANGE);
    if (change < 0) width = Math.min(scaled(reach.rows), Math.max(before - LEAST_CHANGE, LEAST_CHANGE));
    return { ...reach, before, after: width };
  });
}

/** The outline of rows that leave the river between two widths, at the top, and turn to the right. */
export function branchPath(narrow: number, wide: number, end: number, height: number) {
  const inner = Math.min(narrow, wide - LEAST_CHANGE);
  const thickness = Math.min(wide - inner, height * 0.45);
  const [top, bottom] = [(height - thickness) / 2, (height + thickness) / 2];
  const bend = Math.min(wide + top * 1.2, end);
  return `M${wide},0 Q${wide},${top} ${bend},${top} H${end} V${bottom} H${bend} Q${inner},${bottom} ${inner},0 Z`;
}
