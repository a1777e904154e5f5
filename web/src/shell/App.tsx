import { Compass, Database, LayoutDashboard, SquareTerminal, TriangleAlert, Upload, Workflow } from "lucide-react";
import { createBrowserRouter, Link, Navigate, NavLink, Outlet, useRouteError } from "react-router";
import { useLake } from "../api/hooks";
import { CatalogPage, SchemaPage } from "../catalog/Overview";
import { CatalogSection } from "../catalog/Sidebar";
import { TablePage } from "../catalog/TablePage";
import { Empty } from "../components/states";
import { LoadPage } from "../loading/LoadPage";
import { VolumePage } from "../loading/VolumePage";
import { VolumesPage } from "../loading/VolumesPage";
import { PipelinesSection } from "../pipelines/PipelinesSection";
import { Dashboard } from "../sql/Dashboard";
import { SqlSection } from "../sql/SqlSection";
import { Logo, ThemeButton } from "./Brand";
import "./shell.css";

const sections = [
  { to: "/catalog", text: "Catalog", Icon: Database },
  { to: "/load", text: "Load", Icon: Upload },
  { to: "/sql", text: "SQL", Icon: SquareTerminal },
  { to: "/dashboard", text: "Dashboard", Icon: LayoutDashboard },
  { to: "/pipelines", text: "Pipelines", Icon: Workflow },
];

function Shell() {
  const path = useLake().data?.path;
  return (
    <>
      <button className="button skip" onClick={() => document.getElementById("main")?.focus()}>
        Skip to the content
      </button>
      <header className="topbar">
        <Link to="/catalog" className="brand">
          <Logo /> Lochan
        </Link>
        <nav aria-label="Sections">
          {sections.map(({ to, text, Icon }) => (
            <NavLink key={to} to={to}>
              <Icon /> {text}
            </NavLink>
          ))}
        </nav>
        <span className="lake-path mono clip" title={`The lake: ${path ?? ""}`}>
          {path}
        </span>
        <ThemeButton />
      </header>
      <div className="section">
        <Outlet />
      </div>
    </>
  );
}

function NotFound() {
  return (
    <main className="page" id="main">
      <Empty icon={Compass} title="There is no such page">
        Start again from the <Link to="/catalog">catalog</Link>.
      </Empty>
    </main>
  );
}

function Broken() {
  return (
    <main className="page" id="main">
      <Empty icon={TriangleAlert} title="This view could not be drawn">
        This is a fault in Lochan; please report it. <code>{String(useRouteError())}</code>
      </Empty>
    </main>
  );
}

const views = [
  { index: true, element: <Navigate to="/catalog" replace /> },
  {
    path: "catalog",
    Component: CatalogSection,
    children: [
      { index: true, Component: CatalogPage },
      { path: ":catalog/:schema", Component: SchemaPage },
      { path: ":catalog/:schema/tables/:name/:tab?", Component: TablePage },
      { path: ":catalog/:schema/volumes/:name", Component: VolumePage },
    ],
  },
  { path: "load", Component: VolumesPage },
  { path: "load/:catalog/:schema/:name", Component: LoadPage },
  { path: "sql/:id?", Component: SqlSection },
  { path: "dashboard", Component: Dashboard },
  { path: "pipelines/:name?", Component: PipelinesSection },
  { path: "*", Component: NotFound },
];

export const createRouter = () =>
  createBrowserRouter([{ Component: Shell, children: [{ ErrorBoundary: Broken, children: views }] }]);
