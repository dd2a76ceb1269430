import { Hono } from "hono";
import { type AuditEntry, AuditQuery } from "../../../shared/api/governance.ts";
import { allow } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { query } from "../http/input.ts";
import { href } from "../paths.ts";
import { reveal } from "../text/reveal.ts";
import { Card, Empty, Heading, Table } from "../ui/page.tsx";
import { LogPager, PAGE_SIZE } from "../ui/pager.tsx";
import { Badge, exactly, RecordLink, type Tone } from "../ui/values.tsx";

const TONES: Record<string, Tone> = {
  publish: "good",
  approve: "good",
  rollback: "warn",
  restore: "warn",
  share: "warn",
  reject: "bad",
  revoke: "bad",
  remove: "bad",
  erase: "bad",
  "revoke-token": "bad",
};
/** The actions whose target is a record. */
const ON_RECORDS = ["publish", "approve", "adopt", "rollback", "revoke", "unrevoke", "remove"];

const Row = ({ at, actor, action, target, detail }: AuditEntry) => (
  <tr>
    <td class="quiet">
      <time datetime={at}>{exactly(at)}</time>
    </td>
    <td class="nowrap">
      <a href={href(["audit"], { actor })}>{actor}</a>
    </td>
    <td>
      <Badge tone={TONES[action]}>{action}</Badge>
    </td>
    <td>{ON_RECORDS.includes(action) ? <RecordLink name={target} page="history" /> : <b>{target}</b>}</td>
    <td class="detail">{reveal(detail)}</td>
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
          placeholder="Record, View or token"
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
              : "Publishes, verdicts, revocations, Views and tokens are logged here."}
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
