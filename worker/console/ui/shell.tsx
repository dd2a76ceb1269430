import { jsxRenderer } from "hono/jsx-renderer";
import type { Action } from "../../access/can.ts";
import { may, type PageContext, takeFlash } from "../http/session.ts";
import { href } from "../paths.ts";
import { Wordmark } from "./document.tsx";
import { FlashNotices } from "./notice.tsx";
import { count } from "./values.tsx";

/** An icon is a path on a 20 by 20 grid. */
const SECTIONS: { label: string; path?: string; action: Action; icon: string }[] = [
  { label: "Catalog", action: "read", icon: "M10 3l7 3.5-7 3.5-7-3.5zM3 10l7 3.5 7-3.5M3 13.5L10 17l7-3.5" },
  { label: "Reviews", path: "reviews", action: "submit", icon: "M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4" },
  { label: "Feedback", path: "feedback", action: "read", icon: "M3 4h14v9H9l-4 3.5V13H3z" },
  { label: "Playground", path: "playground", action: "read", icon: "M4 5l5 5-5 5M11 15h5" },
  { label: "Usage", path: "usage", action: "read", icon: "M5 16v-5M10 16V4M15 16V8" },
  { label: "Savings", path: "savings", action: "read", icon: "M3 5l5 5 3-3 6 7M17 9.5V14h-4.5" },
  { label: "Machines", path: "machines", action: "read", icon: "M4 5h12v8H4zM2 16h16" },
  { label: "Health", path: "health", action: "read", icon: "M2.5 10.5h3.5l2.5-6 3 11 2.5-5h3.5" },
  { label: "Views", path: "views", action: "read", icon: "M3 4h14l-5.5 6.5V15l-3 2v-6.5z" },
  {
    label: "Teams",
    path: "teams",
    action: "read",
    icon: "M7.5 4a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M2.5 16a5 4.5 0 0 1 10 0M13 4.2a2.5 2.5 0 0 1 0 4.6M14.5 12a5 4.5 0 0 1 3 4",
  },
  {
    label: "People",
    path: "people",
    action: "administer",
    icon: "M10 3.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M4.5 16.5a5.5 4.5 0 0 1 11 0",
  },
  {
    label: "Tokens",
    path: "tokens",
    action: "administer",
    icon: "M9 11a3.5 3.5 0 1 0-5 5 3.5 3.5 0 0 0 5-5l7-7M13.5 6.5L16 9",
  },
  { label: "Audit", path: "audit", action: "administer", icon: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14M10 6.5V10l2.5 2" },
  { label: "Connect", path: "connect", action: "read", icon: "M7.5 3v4M12.5 3v4M5 7h10v2a5 5 0 0 1-10 0zM10 14v3" },
];

function waitingIn({ var: { store } }: PageContext, path?: string): number {
  if (path === "feedback") return store.feedback.countWaiting();
  return path === "reviews" ? store.reviews.countPending() : 0;
}

function Navigation({ c }: { c: PageContext }) {
  const sections = SECTIONS.filter(({ action }) => may(c, action));
  const current = SECTIONS.find(({ path }) => path === c.req.path.split("/")[2]) ?? SECTIONS[0];
  return (
    <nav aria-label="Console">
      {sections.map((section) => {
        const waiting = waitingIn(c, section.path);
        return (
          <a href={href(section.path ? [section.path] : [])} aria-current={section === current ? "page" : undefined}>
            <svg viewBox="0 0 20 20" aria-hidden="true">
              <path d={section.icon} />
            </svg>
            {section.label}
            {waiting > 0 && <span class="count">{count(waiting)}</span>}
          </a>
        );
      })}
    </nav>
  );
}

function Outcome({ c }: { c: PageContext }) {
  const flash = takeFlash(c);
  c.set("draft", flash?.draft);
  return <FlashNotices {...flash} />;
}

/** The layout of every page behind the sign-in. */
export const shellRenderer = jsxRenderer(({ Layout, title, children }, c: PageContext) => (
  <Layout title={title} hasShell>
    <a class="skip" href="#main">
      Skip to content
    </a>
    <div class="shell">
      <header class="rail">
        <Wordmark />
        <Navigation c={c} />
        <form class="account" method="post" action={href(["sign-out"])}>
          <p>
            <b>{c.var.store.principal.name}</b> <span>{c.var.store.principal.role}</span>
          </p>
          <button type="submit" class="small">
            Sign out
          </button>
        </form>
      </header>
      <main id="main" tabindex={-1}>
        <Outcome c={c} />
        {children}
      </main>
    </div>
  </Layout>
));
