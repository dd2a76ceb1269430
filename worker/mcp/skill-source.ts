import { posix } from "node:path";
import { unescape as decode } from "node:querystring";
import { type SkillSource, skillEntry } from "@modelcontextprotocol/server/ext/skills";
import type { TeamRecord } from "../../shared/api/records.ts";
import { exactTextOf } from "../../shared/checks/text-files.ts";
import { SluiceError } from "../../shared/errors.ts";
import { flatPathOf, flatten } from "../../shared/records/flat.ts";
import { isWithin, maySibling, Tree } from "../../shared/records/layout.ts";
import type { SnapshotFile } from "../../shared/records/snapshot.ts";
import { noSuchRecord } from "../store/history.ts";
import { isPortable } from "../store/shared-skills.ts";
import type { Store } from "../store/store.ts";

/** An entry lists each file's digest, so each skill of a page is one read of R2. */
const PAGE_SKILLS = 50;
const URI = /^skill:\/\/([a-z0-9-]+)\/(.+)$/;

/** A client has no folder, so a placeholder becomes the skill's address. */
const adapted = (files: SnapshotFile[], { name }: TeamRecord): SnapshotFile[] =>
  flatten(files, name, {
    folder: `skill://${name}`,
    note: `skill://${name}/PATH is a file of this skill. Read a script, and save it before you run it.`,
  });

/** The record that holds a path, its files, and that one. A path may lead to a sibling, or to a shared file. */
export async function fileAt({ records, snapshots }: Store, user: TeamRecord, typed: string) {
  const stored = await snapshots.files(user.snapshot);
  const tree = new Tree(stored);
  const path = typed.replace(/^skill:\/\/([^/@]+)\//, "../$1/");
  // The author's own wording of a path works as well as ours.
  const place = posix.join(tree.folder, path);
  const isAuthors = !isWithin(tree.folder, place) && tree.has(place);
  const [name = "", ...rest] = (isAuthors ? flatPathOf(tree, user.name, place) : posix.join(user.name, path)).split(
    "/",
  );
  if (name !== user.name && !tree.layout?.siblings.some((one) => one.name === name))
    throw new SluiceError("not_found", `${user.name} has no such file. Its paths start at its own folder.`);
  const record = name === user.name ? user : records.get(name);
  if (!maySibling(records.find(user.name), record) && record !== user) throw noSuchRecord(name);
  const files = adapted(record === user ? stored : await snapshots.files(record.snapshot), record);
  return { record, files, file: files.find((one) => one.path === rest.join("/")) };
}

/** The live skills, for the MCP skills extension. It leaves out those that the extension's stricter rules refuse. */
export function skillSource({ records, snapshots, lookups }: Store, onLoad: (record: TeamRecord) => void): SkillSource {
  const filesOf = async (record: TeamRecord) => adapted(await snapshots.files(record.snapshot), record);
  async function entryOf(record: TeamRecord) {
    const files = await filesOf(record);
    return skillEntry(record.name, Object.fromEntries(files.map(({ path, bytes }) => [path, bytes]))).catch(
      () => undefined,
    );
  }
  function locate(uri: string) {
    // A sibling is at `../NAME`.
    const [, name = "", path = ""] =
      URI.exec(uri.replace(/^skill:\/\/(.+)/, (_, rest) => `skill://${posix.normalize(rest)}`)) ?? [];
    const record = records.find(name);
    return record && isPortable(record) ? { record, path: decode(path) } : undefined;
  }

  return {
    async list({ cursor = "" }) {
      const page = records.alphabetical(cursor, PAGE_SKILLS);
      const { elsewhere } = lookups.scopingIn();
      const skills = [];
      for (const record of page.filter((one) => isPortable(one) && !elsewhere.has(one.name)))
        skills.push(await entryOf(record));
      return { skills: skills.filter((skill) => skill !== undefined), nextCursor: page[PAGE_SKILLS - 1]?.name };
    },
    async get(uri) {
      const found = locate(uri);
      return found?.path === "SKILL.md" ? entryOf(found.record) : undefined;
    },
    async read(uri) {
      const found = locate(uri);
      const file = found && (await filesOf(found.record)).find(({ path }) => path === found.path);
      if (!file) return undefined;
      if (file.path === "SKILL.md") onLoad(found.record);
      // The client checks the digest, so a byte order mark must stay.
      const text = exactTextOf(file);
      return text === undefined ? { bytes: file.bytes } : { text };
    },
  };
}
