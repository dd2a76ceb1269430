// Writes a skill's folder to a Notion page. No write takes an idempotency key, so none is ever sent twice blindly.

import { posix } from "node:path";
import { SluiceError } from "../../../shared/errors.ts";
import { parseEntry } from "../../../shared/records/entry.ts";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import { hasCode } from "../remote/errors.ts";
import { plainId, type RemoteRow } from "../remote/remote.ts";
import { type Call, Id, type NotionApi, patch, post } from "./api.ts";
import { columnsOf, Page, plainText, Table } from "./columns.ts";
import { referencePathsOf } from "./content.ts";
import { MARKDOWN_VERSION, markdownOf } from "./markdown.ts";
import { planUploads } from "./uploads.ts";

const TEXT_RUN_CHARS = 2000;
const MAX_BODY_BYTES = 450_000;
const MAX_FILES = 100;

export interface Write {
  name: string;
  files: SnapshotFile[];
  table: string;
  /** The page to replace. Without one, a page is made. */
  pageId?: string;
  /** The source's pages, among which a Router's members are found. */
  rows: RemoteRow[];
}

const refusal = (message: string) => new SluiceError("invalid_request", `${message} Nothing was written.`);
const failure = (message: string) => new SluiceError("source_failed", message);
const richText = (text: string) =>
  (text.match(new RegExp(`[^]{1,${TEXT_RUN_CHARS / 2}}`, "gu")) ?? []).map((content) => ({ text: { content } }));
/** Notion does not give Markdown back byte for byte: spacing, escapes and link fragments change. */
const tidied = (markdown: string): string => markdown.replace(/#[^)\s]*(?=\))|[\s\\]+/g, "");
/** It may also change the markup, which matters only if it is unknown whether the write arrived. */
const wordsOf = (markdown: string): string => markdown.replace(/\]\([^)]*\)|<[^>]*>|[^\p{L}\p{N}]/gu, "");
const sortedBy = <T>(items: T[] | undefined, keyOf: (item: T) => string): string =>
  (items ?? []).map(keyOf).sort().join();
const idsOf = (pages?: { id: string }[]): string => sortedBy(pages, ({ id }) => plainId(id));

/** Checks a write and says what it would change. Nothing is sent until `apply`. */
export async function planWrite(api: NotionApi, { name, files, table, pageId, rows }: Write) {
  const { kind, file: entryFile } = findEntryFile(files.map(({ path }) => path))!;
  const { description, body, traits, fields } = parseEntry(files.find(({ path }) => path === entryFile)!.bytes);
  // A folder copied from a snapshot holds the pages of References, which are not files of this page.
  const existing = rows.find(({ id }) => id === pageId);
  const referenced = new Set(existing ? (await referencePathsOf(api, existing)).values() : []);
  const resources = files.filter(({ path }) => path !== entryFile && !referenced.has(path));
  const columns = columnsOf((await api.call(Table, { path: `data_sources/${table}` })).properties);
  const needs = {
    title: true,
    description: true,
    files: resources.length > 0,
    kind: kind !== "skill",
    members: Boolean(traits.members),
  };
  const lacking = Object.entries(needs).find(
    ([column, isNeeded]) => isNeeded && !columns[column as keyof typeof needs],
  )?.[0];
  if (lacking) throw refusal(`The database has no column for the ${lacking}. Add it in Notion.`);
  if (Buffer.byteLength(body) > MAX_BODY_BYTES || resources.length > MAX_FILES)
    throw refusal("Notion takes a body of about 450 KB and 100 files at most.");
  const { uploads, faults } = await planUploads(api, resources);
  if (faults.length > 0)
    throw refusal(`${faults.join(" ")} Push a copy without such files, or use \`sluice publish\`, which takes any.`);
  const members = traits.members?.map((member) => {
    const [row, namesake] = rows.filter((one) => one.name === foldName(member));
    if (!row || namesake) throw refusal(`The member "${member}" is not exactly one page of this source.`);
    return { id: row.id };
  });

  async function stateOf(id: string, normalize = tidied) {
    const page = await api.call(Page, { path: `pages/${id}` });
    const held = columnsOf(page.properties);
    const differences = {
      name: foldName(plainText(held.title?.title)) !== name,
      description: plainText(held.description?.rich_text) !== description,
      body: normalize(await markdownOf(api, id)) !== normalize(body),
      kind: (held.kind?.select?.name.toLowerCase() ?? "skill") !== kind,
      members: members && !held.members?.has_more && idsOf(held.members?.relation) !== idsOf(members),
      files: sortedBy(held.files?.files, ({ name }) => name) !== sortedBy(resources, ({ path }) => path),
    };
    return { page, differs: Object.entries(differences).flatMap(([part, differs]) => (differs ? part : [])) };
  }
  const before = pageId ? await stateOf(pageId) : undefined;

  async function propertiesToSend() {
    const uploaded = [];
    for (const { path, bytes, type } of uploads) {
      const id = await api.upload(posix.basename(path), bytes, type);
      uploaded.push({ type: "file_upload", name: path, file_upload: { id } });
    }
    const values = {
      // A title that already folds to the name keeps its capitals and spaces.
      title: before && !before.differs.includes("name") ? undefined : { title: richText(name) },
      description: { rich_text: richText(description) },
      files: { files: uploaded },
      kind: { select: { name: kind.replace(/^./, (first) => first.toUpperCase()) } },
      tags: traits.tags && { multi_select: traits.tags.map((tag) => ({ name: tag })) },
      members: members && { relation: members },
    };
    return Object.fromEntries(
      Object.entries(values).flatMap(([key, value]) => {
        const column = columns[key as keyof typeof values];
        return column && value ? [[column.name, value]] : [];
      }),
    );
  }

  let isAnswerLost = false;
  /** After a failure that leaves the outcome open, reading back decides. */
  const send = (call: Call) =>
    api.call(Id, { ...call, isWrite: true }).catch((error: unknown) => {
      if (!hasCode(error, "SOURCE_UNAVAILABLE", "TIMEOUT", "SOURCE_RESPONSE_INVALID")) throw error;
      isAnswerLost = true;
    });

  async function findCreated(): Promise<string | undefined> {
    const filter = { property: columns.title?.name, title: { equals: name } };
    const pages = await api.all(Page, post(`data_sources/${table}/query`, { filter }));
    return pages.find((page) => plainText(columnsOf(page.properties).title?.title) === name)?.id;
  }

  async function apply(): Promise<{ page: string; url?: string }> {
    isAnswerLost = false;
    const properties = await propertiesToSend();
    let id = pageId;
    if (id) {
      await send(patch(`pages/${id}`, { properties }));
      const change = { type: "replace_content", replace_content: { new_str: body } };
      await send(patch(`pages/${id}/markdown`, { ...change, ...MARKDOWN_VERSION }));
    } else {
      const page = { parent: { data_source_id: table }, properties, markdown: body };
      const created = await send(post("pages", { ...page, ...MARKDOWN_VERSION }));
      id = created?.id ?? (await findCreated());
    }
    if (!id) throw failure("Notion failed, and has no such page yet. Look in a minute before you try again.");
    const { page, differs } = await stateOf(id, isAnswerLost ? tidied : wordsOf);
    if (differs.length === 0 && isAnswerLost && pageId && resources.length > 0) {
      throw failure(
        "Notion's answer was lost. The text is in place, and the files may be the old ones. Look at them in Notion.",
      );
    }
    if (differs.length === 0) return { page: plainId(id), url: page.url };
    throw failure(
      `The page ${plainId(id)} reads back with a different ${differs.join(" and ")}. Look at it in Notion before you try again.`,
    );
  }

  const preview = {
    action: pageId ? "update" : "create",
    name,
    kind,
    page: pageId,
    files: resources.map(({ path }) => path),
    differs: before?.differs,
    dropped: Object.keys(fields).filter(
      (key) => !["name", "description", "members", columns.tags && "tags"].includes(key),
    ),
  };
  return { preview, apply };
}
