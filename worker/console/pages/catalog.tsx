import { Hono } from "hono";
import * as z from "zod";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import type { Store } from "../../store/store.ts";
import { query } from "../http/input.ts";
import { href } from "../paths.ts";
import { MAX_MATCHES, scopeOf, searchNames } from "../search.ts";
import { type Choices, SearchBar, Select } from "../ui/form.tsx";
import { Card, Empty, Heading, Tabs } from "../ui/page.tsx";
import { nearestPage, offsetOf, PAGE_SIZE, PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { RecordList } from "../ui/record-list.tsx";
import { Command } from "../ui/values.tsx";

const Filters = z.object({
  q: z.string().trim().optional(),
  view: z.string().optional(),
  tag: z.string().optional(),
  owner: z.string().optional(),
  page: PageNumber,
});
type Filters = z.infer<typeof Filters>;

async function find(store: Store, { q, page, ...filters }: Filters): Promise<{ names: string[]; total: number }> {
  const scope = scopeOf(store, filters);
  const names = q ? await searchNames(store, q, scope) : scope?.map(({ name }) => name);
  if (names) return { names: pageOf(names, page), total: names.length };
  const total = store.records.count();
  return { names: store.records.names({ offset: offsetOf(nearestPage(page, total)), limit: PAGE_SIZE }), total };
}

function describe({ q, view, tag, owner }: Filters, total: number): string {
  const found = `${q && total === MAX_MATCHES ? "The best " : ""}${plural(total, q ? "result" : "record")}`;
  return [found, view && `in the View ${view}`, tag && `tagged ${tag}`, owner && `owned by ${owner}`]
    .filter(Boolean)
    .join(" ");
}

export const CatalogHeading = ({ current }: { current: "live" | "withdrawn" }) => (
  <>
    <Heading title="Catalog" lead="The skills, Routers and Prompts that your team's agents can be given." />
    <Tabs
      label="Catalog"
      tabs={[
        { label: "Live", href: href(), isCurrent: current === "live" },
        { label: "Revoked and removed", href: href(["withdrawn"]), isCurrent: current === "withdrawn" },
      ]}
    />
  </>
);

const NothingPublished = () => (
  <Empty title="The catalog is empty">
    <p>
      <a href={href(["connect"])}>Log in from a terminal</a>, then publish one skill's folder or a tree of them.
    </p>
    <Command>sluice publish ./skills</Command>
  </Empty>
);

const NothingFound = ({ q }: Filters) => (
  <Empty title="Nothing matches">
    <p>
      Try the words of a task, or part of a name. It may also be{" "}
      <a href={href(["withdrawn"], { q })}>revoked or removed</a>.
    </p>
  </Empty>
);

export const catalog = new Hono<ApiEnv>();

catalog.get("/", query(Filters), async (c) => {
  const { store } = c.var;
  const filters = c.req.valid("query");
  const { q, view, tag, owner, page } = filters;
  const { names, total } = await find(store, filters);
  const views: Choices = store.views.list().map(({ name }) => [name, name]);
  const teams: Choices = store.teams.names().map((name) => [name, name]);
  const isFiltered = Boolean(q || view || tag || owner);
  return c.render(
    <>
      <CatalogHeading current="live" />
      <SearchBar label="Search by task or name" value={q}>
        {tag && <input type="hidden" name="tag" value={tag} />}
        {views.length > 0 && <Select name="view" label="View" value={view} choices={[["", "Any View"], ...views]} />}
        {teams.length > 0 && (
          <Select name="owner" label="Owner" value={owner} choices={[["", "Any owner"], ...teams]} />
        )}
      </SearchBar>
      <Card title={describe(filters, total)} aside={isFiltered && <a href={href()}>Show all</a>}>
        {total === 0 && (isFiltered ? <NothingFound {...filters} /> : <NothingPublished />)}
        <RecordList records={names.flatMap((name) => store.records.find(name) ?? [])} />
      </Card>
      <Pager page={page} total={total} />
    </>,
    { title: q ? `${q} · Catalog` : "Catalog" },
  );
});
