import { ChartColumn, ChevronRight, FileCode2, Pin, Plus } from "lucide-react";
import { Link, NavLink, useParams } from "react-router";
import { useCall, useRelations } from "../api/hooks";
import { isQuarantine } from "../catalog/icons";
import { Empty, ErrorNotice, Loaded } from "../components/states";
import { lastPart, shortName } from "../lib/names";
import { Workbench } from "./Workbench";
import "./sql.css";

/** To look at while writing. */
function Tables() {
  const relations = useRelations().filter(
    ({ name, summary }) => !isQuarantine({ name: lastPart(name), kind: summary.kind }),
  );
  return (
    <>
      {relations.length > 0 && <h2>Tables</h2>}
      {relations.map(({ name, summary }) => (
        <details key={shortName(name)} className="reference">
          <summary className="side-link" title={shortName(name)}>
            <ChevronRight /> <span className="clip">{shortName(name)}</span>
          </summary>
          <ul>
            {summary.columns.map((column) => (
              <li key={column.name} className="row" title={`${column.name} ${column.type}`}>
                <span className="grow clip">{column.name}</span> <code className="clip muted">{column.type}</code>
              </li>
            ))}
          </ul>
        </details>
      ))}
    </>
  );
}

export function SqlSection() {
  const { id } = useParams();
  const queries = useCall("saved-queries", null);
  const saved = queries.data?.find((query) => query.id === id);
  return (
    <>
      <aside className="sidebar">
        <header>
          <Link className="button" to="/sql?q=">
            <Plus /> New query
          </Link>
        </header>
        <nav aria-label="Saved queries and tables">
          <h2>Saved queries</h2>
          {queries.error && <ErrorNotice error={queries.error} />}
          {queries.data?.length === 0 && <p>A query that you save is kept in the lake, and listed here.</p>}
          {queries.data?.map((query) => (
            <NavLink key={query.id} className="side-link" to={`/sql/${query.id}`} title={query.name}>
              {query.chart ? <ChartColumn /> : <FileCode2 />}
              <span className="grow clip">{query.name}</span>
              {query.pinned && <Pin className="pinned" aria-label="pinned" />}
            </NavLink>
          ))}
          <Tables />
        </nav>
      </aside>
      {id === undefined || saved ? (
        <Workbench key={id} saved={saved} />
      ) : (
        <main className="page" id="main">
          <Loaded query={queries}>{() => <Empty icon={FileCode2} title="This saved query is gone" />}</Loaded>
        </main>
      )}
    </>
  );
}
