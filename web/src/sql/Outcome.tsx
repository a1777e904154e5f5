import { ChartColumn, ChartLine, ChartScatter, CircleCheck, CircleStop, Table2 } from "lucide-react";
import type { ChartSpec, Column, ScriptOutcome } from "../api/types";
import { Choice, Select } from "../components/controls";
import { Downloads, ResultGrid, rowCount } from "../components/Result";
import { Empty, ErrorNotice, Message, Notice } from "../components/states";
import { duration, plural } from "../lib/format";
import { Chart, fitsColumns, suggestChart } from "./Chart";

export interface Run extends ScriptOutcome {
  ms: number;
}

/** How the rows are shown. The chart is remembered while the table is in view. */
export interface Display {
  isChart: boolean;
  chart: ChartSpec | null;
}

export const chartFor = (chart: ChartSpec | null, columns: Column[]) =>
  chart && fitsColumns(chart, columns) ? chart : suggestChart(columns);

function ChartControls({
  spec,
  columns,
  onChange,
}: {
  spec: ChartSpec;
  columns: Column[];
  onChange: (spec: ChartSpec) => void;
}) {
  const options = (from: Column[]) =>
    [...new Set(from.map(({ name }) => name))].map((name) => ({ value: name, text: name }));
  return (
    <div className="toolbar wrap">
      <Choice
        label="Kind of chart"
        value={spec.kind}
        onChange={(kind) => onChange({ ...spec, kind })}
        options={[
          { value: "bar", text: "Bar", icon: ChartColumn },
          { value: "line", text: "Line", icon: ChartLine },
          { value: "scatter", text: "Scatter", icon: ChartScatter },
        ]}
      />
      <Select
        inline
        label={spec.kind === "scatter" ? "Value" : "Sum of"}
        value={spec.y}
        onChange={(y) => onChange({ ...spec, y })}
        options={options(columns.filter(({ family }) => family === "number"))}
      />
      <Select inline label="By" value={spec.x} onChange={(x) => onChange({ ...spec, x })} options={options(columns)} />
      <Select
        inline
        label="Colour"
        value={spec.series ?? ""}
        onChange={(series) => onChange({ ...spec, series: series || undefined })}
        options={[{ value: "", text: "One colour" }, ...options(columns)]}
      />
    </div>
  );
}

export function Outcome({
  run,
  name,
  display,
  onDisplay,
}: {
  run: Run;
  name: string;
  display: Display;
  onDisplay: (display: Display) => void;
}) {
  const { rows, failure, statements } = run;
  const before = statements > 0 && `${plural(statements, "statement")} before it had run.`;
  const warnings = run.warnings.map((warning, i) => (
    <Notice key={i} tone="warn">
      <Message text={warning} />
    </Notice>
  ));
  if (failure?.class === "OPERATION_CANCELED") {
    return (
      <Empty icon={CircleStop} title="Cancelled">
        The statement changed nothing. {before}
      </Empty>
    );
  }
  if (failure)
    return <ErrorNotice error={{ ...failure, message: failure.message + (before ? `\n\n${before}` : "") }} />;
  if (!rows) {
    return (
      <>
        {warnings}
        <Empty icon={CircleCheck} title="Done">
          {plural(statements, "statement")} ran in {duration(run.ms)}.
        </Empty>
      </>
    );
  }
  const chart = chartFor(display.chart, rows.columns);
  return (
    <>
      <div className="toolbar">
        <Choice
          label="Show as"
          value={display.isChart ? "chart" : "table"}
          onChange={(shown) => onDisplay({ chart, isChart: shown === "chart" })}
          options={[
            { value: "table", text: "Table", icon: Table2 },
            { value: "chart", text: "Chart", icon: ChartColumn },
          ]}
        />
        <span className="grow muted" role="status">
          {rowCount(rows)} in {duration(run.ms)}
        </span>
        <Downloads rows={rows} name={name} />
      </div>
      {warnings}
      {display.isChart && chart && (
        <ChartControls
          spec={chart}
          columns={rows.columns}
          onChange={(next) => onDisplay({ isChart: true, chart: next })}
        />
      )}
      {display.isChart ? <Chart spec={chart} rows={rows} /> : <ResultGrid rows={rows} />}
    </>
  );
}
