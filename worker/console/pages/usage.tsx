import { Hono } from "hono";
import { UsageQuery, type UsageReport } from "../../../shared/api/usage.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import { query } from "../http/input.ts";
import { href, recordHref } from "../paths.ts";
import { Card, Empty, Heading, Table } from "../ui/page.tsx";
import { offsetOf, PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { Charts, Periods, SkillCounts, Stat, Totals, VersionCounts } from "../ui/usage.tsx";
import { count, RecordLink } from "../ui/values.tsx";
import { RecordFrame } from "./record/frame.tsx";

const TOP = 12;

const NoUse = () => (
  <Empty title="No use was counted in this period">
    Counts arrive in batches from <a href={href(["connect"])}>connected agents</a>, without prompts or names of people.
  </Empty>
);

const Unused = ({ records }: Pick<UsageReport["unused"], "records">) =>
  records.length === 0 ? (
    <Empty title="Nothing is unused">Every live record was loaded or named in this period.</Empty>
  ) : (
    <Table columns={["Record", "#Offered"]}>
      {records.map(({ name, offered }) => (
        <tr>
          <td>
            <RecordLink name={name} />
          </td>
          <td class="number">{count(offered)}</td>
        </tr>
      ))}
    </Table>
  );

const usedIn = ({ skills }: UsageReport) => skills.filter(({ loaded, named }) => loaded + named > 0);

export const usage = new Hono<ApiEnv>();

const period = query(UsageQuery.pick({ days: true }).extend({ page: PageNumber }));

usage.get("/usage", period, (c) => {
  const { days } = c.req.valid("query");
  const report = c.var.store.usage.report({ days, limit: TOP });
  const { versions, unused } = report;
  const used = usedIn(report);
  const all = (list: string) => <a href={href(["usage", list], { days })}>See all</a>;
  return c.render(
    <>
      <Heading title="Usage" lead="What agents were offered, and what they went on to use.">
        <Periods days={days} hrefOf={(days) => href(["usage"], { days })} />
      </Heading>
      <div class="stats">
        <Totals days={report.days} />
        <Stat label="Never used" value={unused.count} note={`of ${plural(c.var.store.records.count(), "record")}`} />
      </div>
      {versions.length > 0 && <Charts days={report.days} />}
      <div class="pair">
        <Card title="Most used" aside={used.length === TOP && all("used")}>
          {used.length > 0 ? <SkillCounts skills={used} days={days} /> : <NoUse />}
        </Card>
        <Card title={`Never used in ${plural(days, "day")}`} aside={unused.count > TOP && all("unused")}>
          <Unused records={unused.records} />
        </Card>
      </div>
    </>,
    { title: "Usage" },
  );
});

usage.get("/usage/used", period, (c) => {
  const { days, page } = c.req.valid("query");
  const used = usedIn(c.var.store.usage.report({ days, limit: LIMITS.pageRecords }));
  const lead = `Use by record, for up to ${count(LIMITS.pageRecords)} of them.`;
  return c.render(
    <>
      <Heading above={<a href={href(["usage"], { days })}>Usage</a>} title="Most used" lead={lead}>
        <Periods days={days} hrefOf={(days) => href(["usage", "used"], { days })} />
      </Heading>
      <Card>{used.length > 0 ? <SkillCounts skills={pageOf(used, page)} days={days} /> : <NoUse />}</Card>
      <Pager page={page} total={used.length} />
    </>,
    { title: "Most used" },
  );
});

usage.get("/usage/unused", period, (c) => {
  const { days, page } = c.req.valid("query");
  const { unused } = c.var.store.usage.report({ days, limit: offsetOf(page + 1) });
  const lead = `${plural(unused.count, "live record")} that nobody loaded or named. Those offered most come first, since they cost context for nothing.`;
  return c.render(
    <>
      <Heading above={<a href={href(["usage"], { days })}>Usage</a>} title="Never used" lead={lead}>
        <Periods days={days} hrefOf={(days) => href(["usage", "unused"], { days })} />
      </Heading>
      <Card>
        <Unused records={pageOf(unused.records, page)} />
      </Card>
      <Pager page={page} total={unused.count} />
    </>,
    { title: "Never used" },
  );
});

usage.get("/records/:name/usage", period, (c) => {
  const { name } = c.req.param();
  const { days } = c.req.valid("query");
  c.var.store.history.assertKnown(name);
  const report = c.var.store.usage.report({ name, days, limit: LIMITS.pageRecords });
  const versions = report.versions.toSorted((a, b) => b.version - a.version);
  return c.render(
    <RecordFrame name={name} tab="usage">
      <Periods days={days} hrefOf={(days) => recordHref(name, "usage", { days })} />
      <div class="stats">
        <Totals days={report.days} />
      </div>
      {versions.length > 0 && <Charts days={report.days} />}
      <Card title="By version">
        {versions.length > 0 ? <VersionCounts versions={versions} days={days} /> : <NoUse />}
      </Card>
    </RecordFrame>,
    { title: `Usage · ${name}` },
  );
});
