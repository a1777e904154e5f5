import type { Column, LoadOptions } from "../api/types";
import { familyIcons } from "../catalog/icons";
import { Check, Input, Select } from "../components/controls";
import { quote } from "../lib/names";

const delimiters = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe" };
const encodings = ["utf-16", "windows-1252", "iso-8859-1", "iso-8859-2", "windows-1251", "shift_jis", "gb18030"];
const types = ["string", "int", "bigint", "decimal(18,2)", "double", "boolean", "date", "timestamp"];

interface Props {
  options: LoadOptions;
  onChange: (options: LoadOptions) => void;
  foundDelimiter?: string;
  /** The last error's message. It names the flag of `lochan ingest` that would help, and that control is marked. */
  advice: string;
}

export function ReadingOptions({ options, onChange, foundDelimiter, advice }: Props) {
  const set = (change: LoadOptions) => onChange({ ...options, ...change });
  const flag = (hint: string, named = hint) => ({ hint, marked: advice.includes(named) });
  const choices = (texts: Record<string, string>, automatic = "Detect") => [
    { value: "", text: automatic },
    ...Object.entries(texts).map(([value, text]) => ({ value, text })),
  ];
  const found =
    options.delimiter === undefined && Object.entries(delimiters).find(([mark]) => mark === foundDelimiter)?.[1];
  return (
    <>
      <div className="pairs">
        <Select
          label="Delimiter"
          {...flag("--delimiter")}
          value={options.delimiter ?? ""}
          onChange={(value) => set({ delimiter: value || undefined })}
          options={choices(delimiters, found ? `${found} (found)` : undefined)}
        />
        <Select
          label="Header"
          {...flag("--header", "-header")}
          value={String(options.header ?? "")}
          onChange={(value) => set({ header: value ? value === "true" : undefined })}
          options={choices({ true: "First line", false: "None" })}
        />
        <Select
          label="Dates"
          {...flag("--date-order")}
          value={options.dateOrder ?? ""}
          onChange={(value) => set({ dateOrder: value || undefined })}
          options={choices({ dmy: "Day first", mdy: "Month first" })}
        />
        <Select
          label="Decimals"
          {...flag("--decimal")}
          value={options.decimal ?? ""}
          onChange={(value) => set({ decimal: value || undefined })}
          options={choices({ point: "1,234.5", comma: "1.234,5" })}
        />
        <Select
          label="Encoding"
          {...flag("--encoding")}
          value={options.encoding ?? ""}
          onChange={(value) => set({ encoding: value || undefined })}
          options={choices(Object.fromEntries(encodings.map((name) => [name, name])), "utf-8")}
        />
        <Input
          label="Lines to skip"
          {...flag("--skip")}
          type="number"
          min={0}
          placeholder="Detect"
          value={options.skip ?? ""}
          onChange={({ target }) =>
            set({ skip: target.value && target.validity.valid ? target.valueAsNumber : undefined })
          }
        />
      </div>
      <div className="checks">
        <Check label="Trim spaces around text" checked={options.trim ?? false} onChange={(trim) => set({ trim })} />
        <Check
          label="Add the file's name and the time"
          checked={options.metadata ?? false}
          onChange={(metadata) => set({ metadata })}
        />
        <Check
          label="Load again what is loaded already"
          checked={options.reload ?? false}
          onChange={(reload) => set({ reload })}
        />
      </div>
    </>
  );
}

export const schemaText = (columns: Column[]) => columns.map(({ name, type }) => `${quote(name)} ${type}`).join(", ");

export function ColumnTypes({ columns, onChange }: { columns: Column[]; onChange: (columns: Column[]) => void }) {
  return (
    <ul className="types">
      {columns.map((column, i) => {
        const Icon = familyIcons[column.family];
        return (
          <li key={column.name} className="row">
            <Icon />
            <span className="grow clip" title={column.name}>
              {column.name}
            </span>
            <select
              aria-label={`Type of ${column.name}`}
              value={column.type}
              onChange={({ target }) => onChange(columns.with(i, { ...column, type: target.value }))}
            >
              {[...new Set([...types, column.type])].map((type) => (
                <option key={type}>{type}</option>
              ))}
            </select>
          </li>
        );
      })}
    </ul>
  );
}
