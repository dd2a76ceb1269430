// A page's files: from the Agent Skills API where the workspace has it, else from the page's Markdown.
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { readArchive } from "../../../shared/records/archive.ts";
import { entryFileOf, findEntryFile } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import { assertWithinLimits, type SnapshotFile } from "../../../shared/records/snapshot.ts";
import { hasCode, SourceError } from "../remote/errors.ts";
import { type Fetched, idIn, type RemoteRow } from "../remote/remote.ts";
import type { NotionApi } from "./api.ts";
import { columnsOf, Page, TextItem } from "./columns.ts";
import { markdownOf } from "./markdown.ts";

const MAX_REFERENCES = 100;

const Directory = z.union([
  z.object({ version_id: z.string(), url: z.string() }),
  z.object({ version_id: z.string().optional(), markdown: z.string() }),
]);

const textFile = (path: string, text: string): SnapshotFile => ({ path, executable: false, bytes: Buffer.from(text) });

/** JSON's strings are YAML's too. */
const entryOf = ({ name, kind, description }: RemoteRow, body: string): SnapshotFile =>
  textFile(
    entryFileOf(kind),
    `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n\n${body.trim()}\n`,
  );

/** The archive is one folder, whose entry file is `SKILL.md` whatever the page's Kind. */
async function fromArchive(archive: Uint8Array, { kind }: RemoteRow): Promise<SnapshotFile[]> {
  const packed = (await readArchive(archive)).map((file) => ({
    ...file,
    path: file.path.replace(/^\.\//, "").normalize("NFC"),
  }));
  const folder = /^[^/]+\//.exec(packed[0]?.path ?? "")?.[0] ?? "";
  const top = packed.every(({ path }) => path.startsWith(folder)) && folder !== "../" ? folder : "";
  const files = packed.map((file) => ({ ...file, path: file.path.slice(top.length) }));
  const entry = findEntryFile(files.map(({ path }) => path))?.file;
  if (!entry) throw new SourceError("SOURCE_RESPONSE_INVALID");
  return files.map((file) => (file.path === entry ? { ...file, path: entryFileOf(kind) } : file));
}

async function fromDirectory(api: NotionApi, directory: z.infer<typeof Directory>, row: RemoteRow) {
  if ("url" in directory) return fromArchive(await api.download(directory.url), row);
  const { markdown } = directory;
  return [/^---\r?\nname:/.test(markdown) ? textFile(entryFileOf(row.kind), markdown) : entryOf(row, markdown)];
}

async function fromPage(api: NotionApi, row: RemoteRow): Promise<SnapshotFile[]> {
  const page = await api.call(Page, { path: `pages/${row.id}` });
  if (page.in_trash) throw new SourceError("NOT_FOUND");
  const files = [entryOf(row, await markdownOf(api, row.id))];
  let size = 0;
  // A link to a file elsewhere is not Notion's to give, and is not followed.
  for (const { name, file } of columnsOf(page.properties).files?.files ?? []) {
    if (!file || findEntryFile([name])) continue;
    const bytes = await api.download(file.url);
    size += bytes.length;
    assertWithinLimits(files.push({ path: name, executable: false, bytes }), size);
  }
  return files;
}

/** By page: a label that ends in `.md` is the path, and any other page is filed under `references/` by its title. */
export async function referencePathsOf(api: NotionApi, { id, ref }: RemoteRow): Promise<Map<string, string>> {
  const paths = new Map<string, string>();
  for (const { mention, href, plain_text } of ref
    ? await api.all(TextItem, { path: `pages/${id}/properties/${ref}` })
    : []) {
    const [pageId, label] = [idIn(mention?.page?.id ?? href ?? plain_text), plain_text.trim()];
    if (pageId)
      paths.set(pageId, /\.md$/i.test(label) ? label : `references/${foldName(idIn(label) ?? label) || pageId}.md`);
  }
  if (paths.size > MAX_REFERENCES) throw new SourceError("CONTENT_INCOMPLETE");
  return paths;
}

async function referencesOf(api: NotionApi, row: RemoteRow, taken: Set<string>): Promise<SnapshotFile[]> {
  const files: SnapshotFile[] = [];
  for (const [pageId, wanted] of await referencePathsOf(api, row)) {
    const path = taken.has(wanted.toLowerCase()) ? wanted.replace(/\.md$/i, `-${pageId.slice(-6)}.md`) : wanted;
    taken.add(path.toLowerCase());
    const markdown = await markdownOf(api, pageId).catch((error: unknown) => {
      throw hasCode(error, "NOT_FOUND", "ACCESS_DENIED") ? new SourceError("REFERENCE_UNAVAILABLE") : error;
    });
    files.push(textFile(path, markdown));
  }
  return files;
}

export async function fetchPage(api: NotionApi, row: RemoteRow, heldVersion: string | undefined): Promise<Fetched> {
  const directory = await api.call(Directory, { path: `ai/skills/${row.id}` }).catch((error: unknown) => {
    // The route is gated in some workspaces, and knows only the pages of a Skills database.
    if (!hasCode(error, "REQUEST_REFUSED", "ACCESS_DENIED", "NOT_FOUND")) throw error;
  });
  // A referenced page changes without changing the version.
  const version =
    row.ref || !directory?.version_id ? "" : sha256(`${directory.version_id} ${row.name} ${row.description}`);
  if (version && version === heldVersion) return { version };

  const files = directory ? await fromDirectory(api, directory, row) : await fromPage(api, row);
  return {
    version,
    files: [...files, ...(await referencesOf(api, row, new Set(files.map(({ path }) => path.toLowerCase()))))],
  };
}
