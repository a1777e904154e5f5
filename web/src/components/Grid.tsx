import {
  CellStyleModule,
  InfiniteRowModelModule,
  ModuleRegistry,
  themeQuartz,
  TooltipModule,
  type CellKeyDownEvent,
  type ColDef,
  type FullWidthCellKeyDownEvent,
  type IDatasource,
} from "ag-grid-community";
import { AgGridReact } from "ag-grid-react";
import { useMemo, useState } from "react";
import type { Cell, Column } from "../api/types";
import { count } from "../lib/format";
import { ErrorNotice } from "./states";
import "./grid.css";

ModuleRegistry.registerModules([InfiniteRowModelModule, CellStyleModule, TooltipModule]);

export const BLOCK_ROWS = 200;
const CHARACTER_WIDTH = 7.3;

const theme = themeQuartz.withParams({
  accentColor: "var(--accent)",
  backgroundColor: "var(--panel)",
  foregroundColor: "var(--text)",
  borderColor: "var(--line)",
  headerBackgroundColor: "var(--sunken)",
  rowHoverColor: "color-mix(in srgb, var(--text) 4%, transparent)",
  browserColorScheme: "inherit",
  fontFamily: "inherit",
  fontSize: 12.5,
  dataFontSize: 12,
  headerFontWeight: 600,
  cellHorizontalPadding: 12,
  wrapperBorder: false,
  wrapperBorderRadius: 0,
});

export interface GridRow {
  cells: Cell[];
  /** For each cell, a class. */
  marks?: string[];
}

export interface Sort {
  sortBy?: number;
  descending?: boolean;
}

export interface GridSource {
  columns: Column[];
  count: number;
  /** The first block, by which the columns get their widths. */
  first: GridRow[];
  read: (offset: number, count: number, sort: Sort) => Promise<GridRow[]>;
  sortable: boolean;
}

/** Rows that the page already has. */
export function sourceOf(columns: Column[], cells: Cell[][]): GridSource {
  const rows = cells.map((row) => ({ cells: row }));
  const read = (offset: number, length: number) => Promise.resolve(rows.slice(offset, offset + length));
  return { columns, count: rows.length, first: rows.slice(0, BLOCK_ROWS), read, sortable: false };
}

function Heading({ column }: { column: Column }) {
  return (
    <span className="grid-heading">
      <span className="clip">{column.name}</span>
      <span className="clip">{column.type}</span>
    </span>
  );
}

function columnsOf(source: GridSource): ColDef<GridRow, Cell>[] {
  const numbers: ColDef<GridRow, Cell> = {
    valueGetter: ({ node }) => count((node?.rowIndex ?? 0) + 1),
    headerName: "",
    width: 28 + count(source.count).length * CHARACTER_WIDTH,
    pinned: "left",
    sortable: false,
    resizable: false,
    suppressMovable: true,
    cellClass: "row-number",
  };
  const values = source.columns.map((column, i): ColDef<GridRow, Cell> => {
    const longest = Math.max(
      column.name.length + 2,
      Math.min(column.type.length, 14),
      ...source.first.map(({ cells }) => cells[i]?.length ?? 4),
    );
    const width = 28 + Math.min(Math.max(longest, 7), 64) * CHARACTER_WIDTH;
    const align = column.family === "number" ? "ag-right-aligned-cell" : "";
    return {
      colId: String(i),
      headerName: column.name,
      headerClass: align && "ag-right-aligned-header",
      headerComponentParams: { innerHeaderComponent: () => <Heading column={column} /> },
      width,
      sortable: source.sortable,
      valueGetter: ({ data }) => data?.cells[i],
      valueFormatter: ({ value }) => (value === null ? "NULL" : (value ?? "")),
      tooltip: ({ value }) => (value && value.length * CHARACTER_WIDTH > width - 24 ? value : undefined),
      cellClass: ({ data, value }) => `${align} ${value === null ? "null" : ""} ${data?.marks?.[i] ?? ""}`,
    };
  });
  const filler = {
    headerName: "",
    flex: 1,
    minWidth: 1,
    sortable: false,
    resizable: false,
    suppressMovable: true,
    suppressNavigable: true,
  };
  return [numbers, ...values, filler];
}

function copyCell(key: CellKeyDownEvent<GridRow, Cell> | FullWidthCellKeyDownEvent<GridRow>) {
  const event = key.event as KeyboardEvent;
  if ((event.ctrlKey || event.metaKey) && event.key === "c" && "value" in key && !getSelection()?.toString()) {
    void navigator.clipboard.writeText(key.value ?? "");
  }
}

/** Tab leaves the grid; the arrow keys move in it. */
const leave = () => false as const;

/** Fills its parent, and fetches only the rows in view. Give it a new `key` with a new source. */
export function Grid({ source }: { source: GridSource }) {
  const [error, setError] = useState<Error>();
  const columns = useMemo(() => columnsOf(source), [source]);
  const datasource = useMemo(
    (): IDatasource => ({
      getRows(block) {
        const [order] = block.sortModel;
        const sort = order ? { sortBy: Number(order.colId), descending: order.sort === "desc" } : {};
        const rows =
          block.startRow === 0 && !order
            ? Promise.resolve(source.first)
            : source.read(block.startRow, BLOCK_ROWS, sort);
        rows.then(
          (found) => block.successCallback(found, source.count),
          (reason: unknown) => {
            setError(reason as Error);
            block.failCallback();
          },
        );
      },
    }),
    [source],
  );
  return (
    <>
      {error && <ErrorNotice error={error} />}
      <div className="grid">
        <AgGridReact<GridRow>
          theme={theme}
          rowModelType="infinite"
          datasource={datasource}
          columnDefs={columns}
          cacheBlockSize={BLOCK_ROWS}
          maxBlocksInCache={50}
          blockLoadDebounceMillis={30}
          rowHeight={28}
          headerHeight={44}
          animateRows={false}
          tooltipShowDelay={500}
          enableCellTextSelection
          ensureDomOrder
          suppressMultiSort
          suppressDragLeaveHidesColumns
          tabToNextCell={leave}
          tabToNextHeader={leave}
          onCellKeyDown={copyCell}
        />
      </div>
    </>
  );
}
