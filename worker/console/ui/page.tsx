import type { Child, PropsWithChildren } from "hono/jsx";

/** A page's title, with a line on what it is for. Its children are the page's actions. */
export const Heading = ({
  title,
  lead,
  above,
  children,
}: PropsWithChildren<{ title: Child; lead?: Child; above?: Child }>) => (
  <header class="heading">
    <div>
      {above && <p class="eyebrow">{above}</p>}
      <h1>{title}</h1>
      {lead && <p class="lead">{lead}</p>}
    </div>
    {children && <div class="actions">{children}</div>}
  </header>
);

export const Card = ({ title, aside, children }: PropsWithChildren<{ title?: Child; aside?: Child }>) => (
  <section class="card">
    {title && (
      <header>
        <h2>{title}</h2>
        {aside && <div class="actions">{aside}</div>}
      </header>
    )}
    {children}
  </section>
);

export const Empty = ({ title, children }: PropsWithChildren<{ title: string }>) => (
  <div class="empty">
    <h3>{title}</h3>
    {children}
  </div>
);

export interface Tab {
  label: string;
  href: string;
  isCurrent: boolean;
}

/** Links to the parts of a page, or as `segments`, to the settings of one choice. */
export const Tabs = ({ label, tabs, look = "tabs" }: { label: string; tabs: Tab[]; look?: "tabs" | "segments" }) => (
  <nav class={look} aria-label={label}>
    {tabs.map((tab) => (
      <a href={tab.href} aria-current={tab.isCurrent ? "page" : undefined}>
        {tab.label}
      </a>
    ))}
  </nav>
);

/** On a phone, a table that is `stacked` gives each row several lines. A column named with `#` first holds numbers. */
export const Table = ({ columns, stacked, children }: PropsWithChildren<{ columns: string[]; stacked?: boolean }>) => (
  <div class="scroll">
    <table class={stacked ? "grid stacked" : "grid"}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th scope="col" class={column.startsWith("#") ? "number" : undefined}>
              {column.replace(/^#/, "") || <span class="unsighted">Actions</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </div>
);

/** Names and their values. A name without a value is left out. */
export const Facts = ({ facts }: { facts: Record<string, Child> }) => (
  <dl class="facts">
    {Object.entries(facts)
      .filter(([, value]) => value)
      .map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);
