import * as z from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { KINDS } from "../../../shared/records/kinds.ts";
import { foldName, RecordName } from "../../../shared/records/names.ts";
import { foldTag } from "../../../shared/records/tags.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { hasCode, SourceError } from "../remote/errors.ts";
import { idIn, plainId, type RemoteRow } from "../remote/remote.ts";
import { Id, type NotionApi, post } from "./api.ts";
import { columnsOf, holdsSkills, Page, type Property, plainText, Table } from "./columns.ts";

/** Notion may give only the id of a page. */
const PageOrStub = z.union([Page, Id]);
const OLDEST_FIRST = [{ timestamp: "created_time", direction: "ascending" }];

async function tablesOf(api: NotionApi, id: string) {
  try {
    const { data_sources } = await api.call(z.object({ data_sources: z.array(Id) }), { path: `databases/${id}` });
    return { databaseId: id, tables: data_sources.map((table) => plainId(table.id)) };
  } catch (error) {
    // People paste a data source's id too.
    if (!hasCode(error, "NOT_FOUND", "REQUEST_REFUSED")) throw error;
    return { databaseId: (await api.call(Table, { path: `data_sources/${id}` })).parent?.database_id, tables: [id] };
  }
}

/** The data sources behind `database`: an id, a URL or a title. With none, every Skills database that a search finds. */
export async function findTables(api: NotionApi, database?: string) {
  const id = database && idIn(database);
  if (id) return tablesOf(api, id);
  const found = await api.all(Table, post("search", { filter: { property: "object", value: "data_source" } }));
  const tables = found.filter((table) =>
    database ? foldName(plainText(table.title)) === foldName(database) : holdsSkills(table),
  );
  const databases = new Set(tables.map(({ parent }) => parent?.database_id));
  if (database && databases.size !== 1) throw new SourceError(databases.size > 1 ? "AMBIGUOUS_DATABASE" : "NOT_FOUND");
  return {
    databaseId: databases.size === 1 ? [...databases][0] : undefined,
    tables: tables.map((table) => plainId(table.id)),
  };
}

/** A query stops at 10,000 rows, so the next starts at the last row's time. Says whether it reached the end. */
async function queryTable(api: NotionApi, table: string, pages: Map<string, Page>): Promise<boolean> {
  let hasStubs = false;
  for (let from: string | undefined; ; ) {
    const filter = from && { filter: { timestamp: "created_time", created_time: { on_or_after: from } } };
    const call = post(`data_sources/${table}/query`, { sorts: OLDEST_FIRST, ...filter });
    let last = from;
    let isCut = false;
    for await (const { results, request_status } of api.pages(PageOrStub, call)) {
      const whole = results.filter((page) => "properties" in page);
      for (const page of whole) pages.set(plainId(page.id), page);
      hasStubs ||= whole.length < results.length;
      last = whole.at(-1)?.created_time ?? last;
      isCut ||= request_status?.type === "incomplete";
    }
    if (!isCut || last === from) return !isCut && !hasStubs;
    from = last;
  }
}

/** A page shows only the first 25 of a relation. */
async function relatedIds(api: NotionApi, page: Page, { id, relation, has_more }: Property): Promise<string[]> {
  const Item = z.object({ relation: Id }).transform((item) => item.relation);
  return (has_more ? await api.all(Item, { path: `pages/${page.id}/properties/${id}` }) : relation).map((one) =>
    plainId(one.id),
  );
}

/** The row, or what is wrong with the page. */
async function rowOf(api: NotionApi, page: Page, table: string): Promise<RemoteRow | string> {
  const columns = columnsOf(page.properties);
  const title = plainText(columns.title?.title);
  const chosenKind = columns.kind?.select?.name.trim() || "Skill";
  const kind = KINDS.find((known) => known === chosenKind.toLowerCase());
  const where = `The Notion page "${clip(oneLine(title), 60)}" (${plainId(page.id)})`;
  if (!RecordName.safeParse(foldName(title)).success)
    return `${where} needs a title of 1 to ${LIMITS.nameBytes} bytes.`;
  if (!kind) return `${where} has the Kind "${clip(oneLine(chosenKind), 30)}". Use Skill, Router or Prompt.`;

  const members = kind === "router" && columns.members ? await relatedIds(api, page, columns.members) : undefined;
  const tags = columns.tags?.multi_select.map(({ name }) => foldTag(name));
  return {
    id: plainId(page.id),
    name: foldName(title),
    kind,
    description: clip(plainText(columns.description?.rich_text), LIMITS.descriptionChars),
    manualOnly: false,
    edited: page.last_edited_time,
    table,
    tags: tags?.length ? tags : undefined,
    members: members?.map((id) => ({ id, name: id })),
    ref: plainText(columns.references?.rich_text) ? columns.references?.id : undefined,
  };
}

/** Lists the pages of some data sources. One that fails costs only what it had not yet given. */
export async function listTables(api: NotionApi, tables: string[], mayBeGone: string[]) {
  const listing = { rows: [] as RemoteRow[], isPartial: false, problems: [] as string[] };
  let failure: unknown;
  for (const table of new Set([...tables, ...mayBeGone])) {
    const pages = new Map<string, Page>();
    const isWhole = await queryTable(api, table, pages).catch((error: unknown) => {
      if (hasCode(error, "NOT_FOUND") && !tables.includes(table)) return true;
      if (!(error instanceof SourceError) || hasCode(error, "AUTH_REQUIRED")) throw error;
      failure = error;
      return false;
    });
    listing.isPartial ||= !isWhole;
    for (const page of pages.values()) {
      // A blank row is one that somebody is about to fill in.
      const isAbsent = page.in_trash || plainText(columnsOf(page.properties).title?.title) === "";
      const row = isAbsent ? undefined : await rowOf(api, page, table);
      if (typeof row === "string") listing.problems.push(row);
      else if (row) listing.rows.push(row);
    }
  }
  if (failure && listing.rows.length === 0) throw failure;

  const names = new Map(listing.rows.map(({ id, name }) => [id, name]));
  for (const member of listing.rows.flatMap(({ members = [] }) => members))
    member.name = names.get(member.id) ?? member.id;
  return listing;
}
