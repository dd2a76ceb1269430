import { Hono } from "hono";
import type { Child } from "hono/jsx";
import { useRequestContext } from "hono/jsx-renderer";
import * as z from "zod";
import {
  gapsIn,
  HEALTH_KEYS,
  HEALTH_LISTS,
  type HealthList,
  HealthQuery,
  type HealthReport,
} from "../../../shared/api/health.ts";
import { describeOutcome } from "../../../shared/checks/contenders.ts";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import { query } from "../http/input.ts";
import { maintains } from "../http/session.ts";
import { href, recordHref } from "../paths.ts";
import { reveal } from "../text/reveal.ts";
import { Select } from "../ui/form.tsx";
import { Card, Heading } from "../ui/page.tsx";
import { nearestPage, offsetOf, PAGE_SIZE, PageNumber, Pager } from "../ui/pager.tsx";
import { Periods, Stat } from "../ui/usage.tsx";
import { Badge, count, RecordLink } from "../ui/values.tsx";

const TOP = 5;

/** Its maintainers can remove it. Anyone else is led to them. */
function Removal({ name, owner }: { name: string; owner?: string }) {
  if (maintains(useRequestContext<ApiEnv>(), name))
    return (
      <a class="button small" href={recordHref(name, "remove")} aria-label={`Remove ${name}`}>
        Remove…
      </a>
    );
  return owner ? <a href={href(["teams", owner])}>Ask {owner}</a> : null;
}

const Use = (record: HealthReport["dead"]["items"][number]) => (
  <div class="finding">
    <div class="line">
      <RecordLink name={record.name} />
      {record.owner && <Badge>{record.owner}</Badge>}
      <span class="why">
        offered {count(record.offered)}, used {count(record.used)}
      </span>
    </div>
    <Removal {...record} />
  </div>
);

const Prompt = ({ prompt, outcome }: { prompt: string; outcome: string }) => (
  <div class="finding">
    <div>
      <q>{reveal(prompt)}</q>
      <p class="why">{reveal(outcome)}</p>
    </div>
    <form method="post" action={href(["playground"])}>
      <input type="hidden" name="task" value={prompt} />
      <input type="hidden" name="view" value="all" />
      <button type="submit" class="small">
        Try it
      </button>
    </form>
  </div>
);

const ROWS: Record<HealthList, (report: HealthReport) => Child[]> = {
  copies: ({ copies }) =>
    copies.items.map(({ size, records }) => (
      <>
        {records.map((record) => (
          <Use {...record} />
        ))}
        {size > records.length && <p class="why">and {count(size - records.length)} more</p>}
      </>
    )),
  rivals: ({ rivals }) =>
    rivals.items.map(({ names: [one, other], taken }) => (
      <>
        <div class="line">
          <RecordLink name={one!} /> and <RecordLink name={other!} />
        </div>
        {taken.map(({ name, from, prompt, why }) => (
          <Prompt prompt={prompt} outcome={`${name} takes it from ${from} (${why})`} />
        ))}
      </>
    )),
  failing: ({ failing }) =>
    failing.items.map(({ name, prompts }) => (
      <>
        <RecordLink name={name} />
        {prompts.map((result) => (
          <Prompt prompt={result.prompt} outcome={`It ${describeOutcome(result)}`} />
        ))}
      </>
    )),
  seldomRead: ({ seldomRead, days }) =>
    seldomRead.items.map(({ name, offered, loaded }) => (
      <div class="finding">
        <div class="line">
          <RecordLink name={name} />
          <span class="why">
            offered {count(offered)}, read {count(loaded)}
          </span>
        </div>
        <a class="button small" href={recordHref(name, "usage", { days })} aria-label={`Usage of ${name}`}>
          Usage
        </a>
      </div>
    )),
  dead: ({ dead }) => dead.items.map((record) => <Use {...record} />),
};

const List = ({ list, report, aside }: { list: HealthList; report: HealthReport; aside?: Child }) => (
  <Card title={HEALTH_LISTS[list].title} aside={aside}>
    <ul class="rows">
      <li class="quiet">{report[list].count > 0 ? HEALTH_LISTS[list].advice : "None found."}</li>
      {ROWS[list](report).map((row) => (
        <li>
          <div>{row}</div>
        </li>
      ))}
    </ul>
  </Card>
);

const UNITS = { copies: "group", rivals: "pair", failing: "skill", seldomRead: "skill", dead: "record" };

export const health = new Hono<ApiEnv>();

const asked = query(
  HealthQuery.pick({ owner: true, days: true }).extend({ list: z.enum(HEALTH_KEYS).optional(), page: PageNumber }),
);

health.get("/health", asked, async (c) => {
  const { owner, days, list, page } = c.req.valid("query");
  const { health, teams } = c.var.store;
  const read = (page: number) => health.report({ owner, days, limit: list ? PAGE_SIZE : TOP, offset: offsetOf(page) });
  let report = await read(list ? page : 1);
  if (list && page > nearestPage(page, report[list].count)) report = await read(nearestPage(page, report[list].count));

  const here = (change: object) => href(["health"], { owner, days, list, ...change });
  const all = (one: HealthList) => report[one].count > TOP && <a href={here({ list: one })}>See all</a>;
  const names = teams.names();
  return c.render(
    <>
      <Heading
        above={list && <a href={here({ list: undefined })}>Health</a>}
        title={list ? HEALTH_LISTS[list].title : "Health"}
        lead={[
          `What needs attention among ${plural(report.records, "record")}${owner ? ` of ${owner}` : ""}.`,
          ...gapsIn(report),
        ].join(" ")}
      >
        <Periods days={days} hrefOf={(days) => here({ days })} />
      </Heading>
      {names.length > 0 && (
        <form class="toolbar">
          <input type="hidden" name="days" value={days} />
          {list && <input type="hidden" name="list" value={list} />}
          <Select
            name="owner"
            label="Team"
            value={owner}
            choices={[["", "Every team"], ...names.map((name) => [name, name] as const)]}
          />
          <button type="submit">Show</button>
        </form>
      )}
      {list ? (
        <>
          <List list={list} report={report} aside={plural(report[list].count, UNITS[list])} />
          <Pager page={page} total={report[list].count} />
        </>
      ) : (
        <>
          <div class="stats">
            {HEALTH_KEYS.map((one) => (
              <Stat
                label={HEALTH_LISTS[one].title}
                value={report[one].count}
                note={`${UNITS[one]}${report[one].count === 1 ? "" : "s"}`}
              />
            ))}
          </div>
          {HEALTH_KEYS.filter((one) => report[one].count > 0).map((one) => (
            <List list={one} report={report} aside={all(one)} />
          ))}
        </>
      )}
    </>,
    { title: "Health" },
  );
});
