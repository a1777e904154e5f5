import { ChevronRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";

interface Props {
  title: string;
  /** Beside the title. */
  badges?: ReactNode;
  about?: ReactNode;
  crumbs?: { text: string; to: string }[];
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badges, about, crumbs, actions, children }: Props) {
  return (
    <main className="page" id="main" tabIndex={-1}>
      <title>{`${title} · Lochan`}</title>
      <header className="page-head">
        <div className="grow">
          {crumbs && (
            <nav className="crumbs" aria-label="Breadcrumbs">
              {crumbs.map(({ text, to }) => (
                <Fragment key={to}>
                  <Link to={to}>{text}</Link>
                  <ChevronRight />
                </Fragment>
              ))}
            </nav>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {about && <p>{about}</p>}
        </div>
        {actions}
      </header>
      {children}
    </main>
  );
}
