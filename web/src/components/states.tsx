import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Failure } from "../api/types";
import "./states.css";

export function Empty({
  icon: Icon,
  title,
  actions,
  children,
}: {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <span className="emblem">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

const noticeIcons = { good: CircleCheck, bad: CircleAlert, warn: TriangleAlert, info: Info };

export function Notice({ tone, children }: { tone: keyof typeof noticeIcons; children: ReactNode }) {
  const Icon = noticeIcons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

/** A message of Lochan's, with the names that it puts in backticks set as code. */
export function Message({ text }: { text: string }) {
  return text
    .split(/(`[^`\n]+`(?:\.`[^`\n]+`)*)/)
    .map((part, i) => (i % 2 === 0 ? part : <code key={i}>{part.replaceAll("`", "")}</code>));
}

export function ErrorNotice({ error }: { error: Failure | Error }) {
  return (
    <Notice tone="bad">
      {"class" in error && <div className="error-class">{error.class}</div>}
      <Message text={error.message} />
    </Notice>
  );
}

export function Busy({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className="busy" role="status">
      <LoaderCircle className="spin" /> {children}
    </div>
  );
}

/** Shows a query's wait, its error, or what `children` make of its data. */
export function Loaded<T>({
  query,
  waiting,
  children,
}: {
  query: UseQueryResult<T>;
  waiting?: string;
  children: (data: T) => ReactNode;
}) {
  if (query.isError) return <ErrorNotice error={query.error} />;
  return query.isPending ? <Busy>{waiting}</Busy> : children(query.data);
}
