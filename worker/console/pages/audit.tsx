import { Hono } from "hono";
import { type AuditEntry, AuditQuery } from "../../../shared/api/governance.ts";
import { allow } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { sectionOf, toneOf } from "../actions.ts";
import { query } from "../http/input.ts";
import { href, recordHref } from "../paths.ts";
import { Card, Empty, Heading, Table } from "../ui/page.tsx";
import { LogPager, PAGE_SIZE } from "../ui/pager.tsx";
import { Badge, exactly, Lines } from "../ui/values.tsx";

function targetHref({ action, target }: AuditEntry): string | undefined {
  const section = sectionOf(action);
  if (section === "records") return recordHref(target, "history");
  if (section === "tokens" || section === "people") return href([section], { q: target });
  if ((section === "views" || section === "teams") && !/^remove-(?:view|team)$/.test(action))
    return href([section, target]);
}

/** The verdict's own mark, which comes before anything that a person typed. */
const isForced = ({ action, detail }: AuditEntry): boolean =>
  action === "approve" && /^(?:(?!review )[^;]*; )*forced; review /.test(detail);

const Detail = ({ detail }: AuditEntry) => (
  <>
    {detail
      .split(/(?<=\b(?:review|supersedes) )(\d{1,9})\b/)
      .map((part, at) => (at % 2 ? <a href={href(["reviews", part])}>{part}</a> : <Lines text={part} />))}
  </>
);

const Row = (entry: AuditEntry) => (
  <tr>
    <td class="quiet">
      <time datetime={entry.at}>{exactly(entry.at)}</time>
    </td>
    <td class="actor">
      <a href={href(["audit"], { actor: entry.actor })}>{entry.actor}</a>
    </td>
    <td>
      <Badge tone={toneOf(entry.action)}>{entry.action}</Badge> {isForced(entry) && <Badge tone="bad">forced</Badge>}
    </td>
    <td>
      <a class="name" href={targetHref(entry)}>
        {entry.target}
      </a>
    </td>
    <td class="detail">
      <Detail {...entry} />
    </td>
  </tr>
);

export const audit = new Hono<ApiEnv>();

audit.get("/audit", allow("administer"), query(AuditQuery), (c) => {
  const filters = c.req.valid("query");
  const { entries, more } = c.var.store.audit.page({ ...filters, limit: PAGE_SIZE });
  const isFiltered = Boolean(filters.target || filters.actor);
  return c.render(
    <>
      <Heading title="Audit" lead="Every change, newest first. No entry is ever edited." />
      <form class="toolbar">
        <input
          type="search"
          name="target"
          value={filters.target}
          placeholder="Record, View, team or token"
          aria-label="Target"
        />
        <input type="search" name="actor" value={filters.actor} placeholder="Changed by" aria-label="Changed by" />
        <button type="submit">Filter</button>
        {isFiltered && <a href={href(["audit"])}>Show all</a>}
      </form>
      <Card>
        {entries.length === 0 ? (
          <Empty title={isFiltered ? "No entry matches" : "Nothing has changed yet"}>
            {isFiltered
              ? "A filter takes a whole name."
              : "Publishes, verdicts, revocations, Views, teams and tokens are logged here."}
          </Empty>
        ) : (
          <Table columns={["Time (UTC)", "By", "Action", "Target", "Detail"]} stacked>
            {entries.map((entry) => (
              <Row {...entry} />
            ))}
          </Table>
        )}
      </Card>
      <LogPager more={more} last={entries.at(-1)?.id} />
    </>,
    { title: "Audit" },
  );
});
