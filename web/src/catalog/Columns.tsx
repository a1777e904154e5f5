import { useJob } from "../api/hooks";
import type { Column, ColumnProfile } from "../api/types";
import { Card, Meter } from "../components/controls";
import { ErrorNotice } from "../components/states";
import { count, measure, percent, plural } from "../lib/format";
import { familyIcons } from "./icons";
import type { TabProps } from "./TablePage";

const SHOWN_VALUES = 3;

function Histogram({ profile }: { profile: ColumnProfile }) {
  const bins = profile.bins ?? [];
  const tallest = Math.max(...bins.map((bin) => bin.count));
  return (
    <figure>
      <div className="histogram" role="img" aria-label={`Histogram from ${profile.min ?? ""} to ${profile.max ?? ""}`}>
        {bins.map((bin, i) => (
          <span
            key={i}
            title={bin.count > 0 ? `${bin.min ?? ""} to ${bin.max ?? ""}: ${plural(bin.count, "row")}` : undefined}
          >
            {bin.count > 0 && <span style={{ height: `${(100 * bin.count) / tallest}%` }} />}
          </span>
        ))}
      </div>
      <figcaption className="bounds">
        <span className="clip">{profile.min}</span>
        {typeof profile.mean === "number" && <span className="nowrap">mean {measure(profile.mean)}</span>}
        <span className="clip">{profile.max}</span>
      </figcaption>
    </figure>
  );
}

function Spread({ profile, rows }: { profile: ColumnProfile; rows: number }) {
  if (profile.bins) return <Histogram profile={profile} />;
  if (!profile.commonest?.[0]) return null;
  if (profile.distinct === profile.values && profile.values > SHOWN_VALUES) {
    return (
      <div className="small muted clip">
        Every value differs, such as <code>{profile.commonest[0].value}</code>
      </div>
    );
  }
  return (
    <ul className="commonest">
      {profile.commonest.slice(0, SHOWN_VALUES).map(({ value, count: times }, i) => (
        <li key={i} title={`${value}: ${plural(times, "row")}`}>
          <span className="clip mono">{value === "" ? <i className="muted">empty</i> : value}</span>
          <Meter share={times / rows} />
          <span className="number muted">{percent(times, rows)}</span>
        </li>
      ))}
    </ul>
  );
}

function ColumnName({ column }: { column: Column }) {
  const Icon = familyIcons[column.family];
  return (
    <div className="row">
      <Icon />
      <div className="grow break">
        <strong>{column.name}</strong>
        <div className="mono muted small">
          {column.type}
          {!column.nullable && " not null"}
        </div>
        {column.comment && <div className="muted small">{column.comment}</div>}
      </div>
    </div>
  );
}

export function Columns({ name, relation }: TabProps) {
  const { data, error, isPending } = useJob("profile", { name }, { version: [relation.stored, relation.columns] });
  const rows = data?.profiledRows ?? 0;
  return (
    <>
      {error && <ErrorNotice error={error} />}
      <Card>
        <table className="list profile" aria-busy={isPending}>
          <thead>
            <tr>
              <th>Column</th>
              <th className="number">Null</th>
              <th className="number">Distinct</th>
              <th>Values</th>
            </tr>
          </thead>
          <tbody>
            {relation.columns.map((column, i) => {
              const profile = data?.columns[i];
              const nulls = rows - (profile?.values ?? 0);
              return (
                <tr key={i}>
                  <td>
                    <ColumnName column={column} />
                  </td>
                  <td
                    className={`number toned ${nulls > 0 ? "warn" : "plain"}`}
                    title={profile && plural(nulls, "row")}
                  >
                    {profile && percent(nulls, rows)}
                  </td>
                  <td className="number">{profile?.distinct !== undefined && count(profile.distinct)}</td>
                  <td>
                    {profile ? <Spread profile={profile} rows={rows} /> : isPending && <div className="skeleton" />}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
        {data && rows < data.rows && (
          <footer>
            From a random sample of {count(rows)} of the {count(data.rows)} rows.
          </footer>
        )}
      </Card>
    </>
  );
}
