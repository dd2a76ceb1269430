import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import pMap from "p-map";
import { stringify } from "yaml";
import { sha256 } from "../../../shared/digest.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { parseEntry } from "../../../shared/records/entry.ts";
import { entryFileOf } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { LocalRow } from "../../catalog/local/row.ts";
import { LocalSource } from "../../catalog/local/source.ts";
import { folderAt } from "../../catalog/local/walk.ts";
import { idIn, type RemoteRow } from "../../catalog/remote/remote.ts";
import { RemoteSource } from "../../catalog/remote/source.ts";
import { verifiedManifest } from "../../catalog/snapshot-cache.ts";
import type { Source, Summary } from "../../catalog/source.ts";
import { isInside } from "../../lib/files.ts";
import { Ignored } from "../publish/ignored.ts";
import { awayFromPrivate, RECORD_IGNORED, readToSend } from "../publish/screen.ts";
import { examine, examineFolder } from "../publish/survey.ts";
import type { Harvest, Upstream } from "./upstream.ts";

/** Notion allows about three requests a second. */
const PARALLEL_FETCHES = 3;
/** Notion rounds the time of an edit down to the minute, so a page edited lately may change again under the same time. */
const RECENT_EDIT_MS = 120_000;

/** Empty where only fetching the page can tell whether it has changed. */
function versionOf({ edited, ref, name, description, tags, members }: RemoteRow): string {
  const isReliable = !ref && Date.now() - Date.parse(edited) > RECENT_EDIT_MS;
  return isReliable ? `${edited} ${sha256(JSON.stringify([name, description, tags, members])).slice(0, 12)}` : "";
}

/** What Notion keeps in columns, the team catalog reads from front matter. */
async function filesOfPage(source: RemoteSource, row: RemoteRow) {
  const { folder } = await source.fetch(row);
  const members = row.members?.map(({ name }) => name);
  return () =>
    (verifiedManifest(folder) ?? []).map(({ path, executable }) => {
      const bytes = readFileSync(join(folder, path));
      if (path !== entryFileOf(row.kind)) return { path, executable, bytes };
      const { declaredName, fields, body } = parseEntry(bytes);
      if (declaredName === row.name && !row.tags && !members) return { path, executable, bytes };
      const frontMatter = stringify({
        ...fields,
        name: row.name,
        ...(row.tags && { tags: row.tags }),
        ...(members && { members }),
      });
      return { path, executable, bytes: Buffer.from(`---\n${frontMatter}---\n\n${body}\n`) };
    });
}

const mirroredRowsOf = (source: LocalSource): Summary[] =>
  [...source.rows()].filter(({ path }) => source.mirrored.some((root) => isInside(root, path)));

/** Reads the folders of a local source, whose links may lead anywhere but to a private file. */
function folderReader(source: LocalSource, includeIgnored?: boolean) {
  const roots = source.mirrored.filter(existsSync).map((root) => folderAt(root).real);
  const ignored = new Ignored(roots, { includeIgnored });
  return ({ path: entry }: LocalRow) => {
    source.assertReadable(entry);
    const folder = folderAt(dirname(entry));
    return readToSend(folder, basename(entry), (item) => source.screen(item) ?? awayFromPrivate(item), ignored);
  };
}

/** One of this machine's sources: a Notion database, a command, or folders. */
export function sourceUpstream(source: Source, name: string | undefined, database: string | undefined): Upstream {
  const refOf = (row: Summary) => row.id ?? row.name;
  return {
    subscription: {
      name: name ?? foldName(source.id),
      type: "source",
      location: source.id,
      database: database && (idIn(database) ?? database),
    },
    async harvest(_, mirrored, { includeIgnored }) {
      await source.refresh();
      const { failure, problems, isPartial } = source.status();
      if (failure) throw new SluiceError(failure.code, failure.message);
      const rows = source instanceof LocalSource ? mirroredRowsOf(source) : [...source.rows()];
      // Notion's search is not exhaustive, and a local file that cannot be read has no known name.
      const mayHaveMissed = isPartial || (source.isLocal ? problems.length > 0 : !database);
      const unlisted = mirrored
        .map(({ ref }) => ref)
        .filter((ref) => problems.some((problem) => problem.includes(ref)));
      const harvest: Harvest = {
        candidates: [],
        refused: problems.map((message) => ({ path: source.id, message })),
        warnings: [],
        current: [],
        refs: mayHaveMissed ? undefined : new Set([...rows.map(refOf), ...unlisted]),
      };
      const held = new Map(mirrored.map((one) => [one.ref, one]));
      const readLocal = source instanceof LocalSource && folderReader(source, includeIgnored);

      async function examineRow(row: Summary, path: string) {
        const record = { name: row.name, folderName: row.name, path };
        if (source instanceof RemoteSource) return examine(record, await filesOfPage(source, row as RemoteRow));
        const content = readLocal && (await readLocal(row as LocalRow));
        return content && examineFolder(record, content);
      }

      async function take(row: Summary): Promise<void> {
        const isPage = source instanceof RemoteSource;
        const origin = { ref: refOf(row), version: isPage ? versionOf(row as RemoteRow) : "" };
        const known = held.get(origin.ref);
        const path = `${source.id}/${row.name}`;
        try {
          if (source.get(row.name) !== row)
            throw new Error(`Several pages have this title, ${origin.ref} among them. Rename one.`);
          if (origin.version && known?.version === origin.version) return void harvest.current.push(known);
          const examined = await examineRow(row, path);
          if (examined) harvest.candidates.push({ ...examined.candidate, origin });
          harvest.warnings.push(...(examined ? examined.warnings : [{ path, message: RECORD_IGNORED }]));
        } catch (error) {
          harvest.refused.push({ name: row.name, path, message: messageOf(error) });
        }
      }
      await pMap(rows, take, { concurrency: readLocal ? 1 : PARALLEL_FETCHES });
      return harvest;
    },
  };
}
