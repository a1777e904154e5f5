import { ChevronRight, Merge } from "lucide-react";
import type { Tone } from "../components/controls";
import { Notice } from "../components/states";
import { count, percent, plural } from "../lib/format";
import { branchPath, lineTo, otherInputs, reachesOf, RIVER_WIDTH, type Reach } from "./river";
import { sourceText } from "./states";
import type { Figure, Ledger, Step } from "./types";

const DRAWING_WIDTH = RIVER_WIDTH + 70;

/** As the command line words them; other causes go by their own names. */
const termTexts: Record<string, string> = {
  unreadable: "quarantined",
  filter: "filtered out",
  no_match: "without a match",
  expectation: "rejected",
  limit: "past the limit",
  union: "by union",
  kept_unmatched: "kept unmatched",
};

/** Absent where rows cannot be fetched. */
type Open = ((figure: Figure) => void) | undefined;

function toneOf({ cause, sign, rows }: Figure): Tone {
  if (rows === 0) return "plain";
  if (cause === "multiplied" || cause === "warned") return "warn";
  if (sign === 0) return "plain";
  return sign > 0 || cause === "folded" ? "info" : "bad";
}

const signed = ({ sign, rows }: Figure) => (rows === 0 || sign === 0 ? "" : sign < 0 ? "−" : "+") + count(rows);

/** A wide branch needs room to turn. */
function heightOf(reach: Reach) {
  if (reach.kind === "step") return 32;
  const change = Math.abs(reach.after - reach.before);
  return change === 0 ? 32 : Math.round(Math.min(46 + change / 3, 96));
}

function Drawing({ reach }: { reach: Reach }) {
  const height = heightOf(reach);
  const [narrow, wide] = [Math.min(reach.before, reach.after), Math.max(reach.before, reach.after)];
  const figure = reach.kind === "figure" ? reach.figure : undefined;
  return (
    <svg viewBox={`0 0 ${DRAWING_WIDTH} ${height}`} width={DRAWING_WIDTH} height={height} aria-hidden>
      {figure &&
        (figure.sign * figure.rows === 0 ? (
          <path className="pointer" d={`M${wide + 5},${height / 2} H${DRAWING_WIDTH}`} />
        ) : (
          <path
            className="branch-off"
            d={branchPath(narrow, wide, DRAWING_WIDTH, height)}
            transform={figure.sign > 0 ? `matrix(1 0 0 -1 0 ${height})` : undefined}
          />
        ))}
      <rect width={narrow} height={height} />
    </svg>
  );
}

function FigureLine({ reach, figure, onOpen }: { reach: Reach; figure: Figure; onOpen: Open }) {
  const change = figure.sign * figure.rows;
  const content = (
    <>
      <span className="tally">{change !== 0 && count(reach.rows)}</span>
      <Drawing reach={reach} />
      <span className="row">
        <strong className="amount">{signed(figure)}</strong>
        <span className="clip" title={figure.text}>
          {figure.text}
        </span>
        {change !== 0 && reach.rows > change && (
          <span className="muted small">{percent(figure.rows, reach.rows - change)}</span>
        )}
        {onOpen && figure.rows > 0 && (
          <span className="open row small">
            Show rows <ChevronRight />
          </span>
        )}
      </span>
    </>
  );
  const className = `reach figure ${toneOf(figure)} ${figure.rows === 0 ? "none" : ""}`;
  return onOpen && figure.rows > 0 ? (
    <button className={className} onClick={() => onOpen(figure)}>
      {content}
    </button>
  ) : (
    <div className={className}>{content}</div>
  );
}

function End({
  width,
  rows,
  verb,
  name,
  side,
}: {
  width: number;
  rows: number;
  verb: string;
  name: string;
  side: "source" | "mouth";
}) {
  return (
    <div className={`reach ${side}`}>
      <strong className="tally">{count(rows)}</strong>
      <span className="bank" style={{ width: DRAWING_WIDTH }}>
        <span style={{ width }} />
      </span>
      <span className="row">
        <span className="muted nowrap">{verb}</span>
        <strong className="clip" title={name}>
          {sourceText(name)}
        </strong>
      </span>
    </div>
  );
}

function River({
  ledger,
  last,
  mouth,
  onOpen,
}: {
  ledger: Ledger;
  last: Step;
  mouth: { verb: string; name: string; rows: number };
  onOpen: Open;
}) {
  const reaches = reachesOf(ledger, lineTo(ledger, last));
  return (
    <div className="river">
      {reaches.map((reach, i) => {
        if (reach.kind === "figure") return <FigureLine key={i} reach={reach} figure={reach.figure} onOpen={onOpen} />;
        if (i === 0)
          return (
            <End key={i} side="source" width={reach.after} rows={reach.rows} verb="read from" name={reach.step.text} />
          );
        return (
          <div key={i} className="reach step">
            <span className="tally" />
            <Drawing reach={reach} />
            <span className="row">
              <Merge />
              <span className="clip" title={reach.step.text}>
                {reach.step.text}
              </span>
              <span className="small nowrap">
                {reach.others.map((other) => plural(other.rows_out, "row")).join(", ")}
                {reach.step.figures.every(({ rows }) => rows === 0) && ", none lost or added"}
              </span>
            </span>
          </div>
        );
      })}
      <End side="mouth" width={reaches.at(-1)?.after ?? 0} {...mouth} />
    </div>
  );
}

/** The rows from their first source to the table; then each other input that lost or gained any on its way. */
export function LedgerFlow({ ledger, table, onOpen }: { ledger: Ledger; table: string; onOpen: Open }) {
  const last = ledger.steps.at(-1);
  if (!last) return null;
  const tributaries = ledger.steps.flatMap((step) =>
    otherInputs(ledger, step)
      .filter((input) => lineTo(ledger, input).some(({ figures }) => figures.length > 0))
      .map((input) => ({ input, into: step.text })),
  );
  return (
    <>
      {!ledger.balanced && (
        <Notice tone="bad">These counts do not balance. This is a fault in Lochan; please report it.</Notice>
      )}
      <River
        ledger={ledger}
        last={last}
        mouth={{ verb: "written to", name: table, rows: ledger.rows_written }}
        onOpen={onOpen}
      />
      {tributaries.map(({ input, into }, i) => (
        <River
          key={i}
          ledger={ledger}
          last={input}
          mouth={{ verb: "go on to", name: into, rows: input.rows_out }}
          onOpen={onOpen}
        />
      ))}
    </>
  );
}

/** "202 read − 1 quarantined − 3 rejected = 198 written", along the main line. */
export function Equation({ ledger }: { ledger: Ledger }) {
  const last = ledger.steps.at(-1);
  const line = last ? lineTo(ledger, last) : [];
  const figures = line.flatMap((step) => step.figures).filter((figure) => figure.sign * figure.rows !== 0);
  const terms = [...Map.groupBy(figures, ({ cause }) => cause).values()].map((group) =>
    group.reduce((total, { rows }) => ({ ...total, rows: total.rows + rows })),
  );
  return (
    <span className="equation">
      <strong>{count(line[0]?.rows_in ?? 0)}</strong> read
      {terms.map((term) => (
        <span key={term.cause} className={`toned ${toneOf(term)}`}>
          <strong>{` ${term.sign < 0 ? "−" : "+"} ${count(term.rows)} `}</strong>
          {termTexts[term.cause] ?? term.cause}
        </span>
      ))}
      <strong> = {count(ledger.rows_written)}</strong> written
    </span>
  );
}
