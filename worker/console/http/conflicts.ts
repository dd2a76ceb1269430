import { unescape as decode } from "node:querystring";
import type { AuditEntry } from "../../../shared/api/governance.ts";
import { clip, plural } from "../../../shared/text.ts";
import { can } from "../../access/can.ts";
import { sectionOf } from "../actions.ts";
import { exactly } from "../ui/values.tsx";
import { maintains, may, type PageContext } from "./session.ts";

const CHANGES_NAMED = 5;
const DETAIL_CHARS = 600;

/** The log is for admins, so anyone else is told only of what they decide about. */
function decidesAbout(c: PageContext, section: string, name: string): boolean {
  if (section === "records") return maintains(c, name);
  return section === "teams" ? can(c.var.store.principal, "maintain", { owner: name }) : may(c, "administer");
}

/** What was done with a submission, or to the record that its diff was against. */
function aboutReview(c: PageContext, id: number, seen: number): AuditEntry[] {
  const { audit, reviews } = c.var.store;
  const name = id > 0 && reviews.find(id)?.name;
  if (!name || !maintains(c, name)) return [];
  const mention = new RegExp(`\\b(?:review|supersedes) ${id}\\b`);
  return audit
    .since(seen, { target: name })
    .filter(({ action, detail }) => sectionOf(action) === "records" || mention.test(detail));
}

/** A form at /console/SECTION/NAME, or below it, is about that thing. An action of no known section counts in each. */
function entriesSince(c: PageContext, seen: number): AuditEntry[] {
  const [section = "", name] = new URL(c.req.url).pathname
    .split("/")
    .slice(2)
    .map((part) => decode(part));
  if (section === "reviews") return aboutReview(c, Number(name), seen);
  if (!name || !decidesAbout(c, section, name)) return [];
  const { audit } = c.var.store;
  if (section === "people") return audit.since(seen, { account: name });
  return audit.since(seen, { target: name }).filter(({ action }) => (sectionOf(action) ?? section) === section);
}

const lineOf = ({ at, actor, action, target, detail }: AuditEntry): string =>
  `${exactly(at)} UTC, ${actor}: ${action} ${target}${detail && ` (${clip(detail, DETAIL_CHARS)})`}`;

/** What has happened to a form's subject since its page was drawn, if anything has. */
export function changesSince(c: PageContext, seen: number): string | undefined {
  const entries = entriesSince(c, seen);
  if (entries.length === 0) return undefined;
  const earlier = entries.length - CHANGES_NAMED;
  return [
    "Nothing was changed, because this has happened since you opened the page:",
    ...(earlier > 0 ? [plural(earlier, "earlier change")] : []),
    ...entries.slice(-CHANGES_NAMED).map(lineOf),
    "The page now shows how things stand. Send the form again if you still mean it.",
  ].join("\n");
}
