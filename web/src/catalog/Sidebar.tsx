import { ChevronRight, Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { NavLink, Outlet, useLocation, useNavigate } from "react-router";
import { useLake, useRelations, type KnownRelation } from "../api/hooks";
import type { Schema } from "../api/types";
import { itemPath, schemaPath, shortName, sqlName } from "../lib/names";
import { isQuarantine, kindIcons } from "./icons";
import "./catalog.css";

/** Where pipelines keep the records of their runs. */
const RECORDS_SCHEMA = "lochan";

type Found = Schema["items"][number] & { to: string; column?: string };

/** What a schema holds whose name, or a column's, has the words. */
function search(schema: Schema, words: string, relations: Map<string, KnownRelation>): Found[] {
  const has = (text: string) => text.toLowerCase().includes(words);
  return schema.items.flatMap((item) => {
    const name = [schema.catalog, schema.name, item.name];
    const found = { ...item, to: itemPath(name, item.kind) };
    if (has(`${schema.name}.${item.name}`)) return found;
    const columns = item.kind === "volume" ? [] : relations.get(sqlName(name))?.summary.columns;
    const column = columns?.find((candidate) => has(candidate.name));
    return column ? { ...found, column: column.name } : [];
  });
}

function Branch({ schema, items, isSearch }: { schema: Schema; items: Found[]; isSearch: boolean }) {
  const [isFolded, setFolded] = useState(schema.name === RECORDS_SCHEMA);
  const name = [schema.catalog, schema.name];
  const isOpen = isSearch || !isFolded;
  return (
    <li>
      <div className="branch">
        <button aria-expanded={isOpen} aria-label={`Contents of ${schema.name}`} onClick={() => setFolded(!isFolded)}>
          <ChevronRight />
        </button>
        <NavLink end className="side-link grow" to={schemaPath(name)}>
          <strong className="grow clip">{shortName(name)}</strong>
          <span className="muted small">{items.length}</span>
        </NavLink>
      </div>
      {isOpen && (
        <ul className="leaves">
          {items.map(({ name, kind, to, column }) => {
            const Icon = kindIcons[isQuarantine({ name, kind }) ? "quarantine" : kind];
            return (
              <li key={to}>
                <NavLink className="side-link" to={to} title={name}>
                  <Icon />
                  <span className={`clip ${isQuarantine({ name, kind }) ? "muted" : ""}`}>
                    {name}
                    {column && <span className="found-column clip mono">{column}</span>}
                  </span>
                </NavLink>
              </li>
            );
          })}
        </ul>
      )}
    </li>
  );
}

export function CatalogSection() {
  const [typed, setTyped] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const navigate = useNavigate();
  const words = typed.trim().toLowerCase();
  const relations = new Map(useRelations(words !== "").map((relation) => [sqlName(relation.name), relation]));
  const branches = (useLake().data?.schemas ?? [])
    .map((schema) => ({ schema, items: search(schema, words, relations) }))
    .filter(({ schema, items }) => items.length > 0 || schema.name.includes(words));

  const tree = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const hasBranches = branches.length > 0;
  useEffect(() => {
    tree.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [pathname, hasBranches]);

  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent) {
      if (event.key !== "/" || (event.target as Element).closest("input, select, dialog")) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  return (
    <>
      <aside className="sidebar">
        <header>
          <form
            className="search grow"
            role="search"
            onSubmit={(event) => {
              event.preventDefault();
              const [first] = branches.flatMap(({ items }) => items);
              if (first) void navigate(first.to);
            }}
          >
            <Search />
            <input
              ref={input}
              type="search"
              aria-label="Search the catalog"
              placeholder="Tables and columns"
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            {typed === "" && <kbd>/</kbd>}
          </form>
        </header>
        <nav ref={tree} aria-label="Catalog">
          <ul>
            {branches.map(({ schema, items }) => (
              <Branch
                key={sqlName([schema.catalog, schema.name])}
                schema={schema}
                items={items}
                isSearch={words !== ""}
              />
            ))}
          </ul>
          {words !== "" && branches.length === 0 && <p>No table, view, volume or column has that in its name.</p>}
        </nav>
      </aside>
      <Outlet />
    </>
  );
}
