import { unescape as decode } from "node:querystring";
import { type SkillSource, skillEntry } from "@modelcontextprotocol/server/ext/skills";
import type { TeamRecord } from "../../shared/api/records.ts";
import { textOf } from "../../shared/checks/text-files.ts";
import { isPortable } from "../store/shared-skills.ts";
import type { Store } from "../store/store.ts";

/** An entry lists each file's digest, so each skill of a page is one read of R2. */
const PAGE_SKILLS = 50;
const URI = /^skill:\/\/([a-z0-9-]+)\/(.+)$/;

/** The live skills, for the MCP skills extension. It leaves out those that the extension's stricter rules refuse. */
export function skillSource({ records, snapshots }: Store, onLoad: (record: TeamRecord) => void): SkillSource {
  async function entryOf({ name, snapshot }: TeamRecord) {
    const files = await snapshots.files(snapshot);
    return skillEntry(name, Object.fromEntries(files.map(({ path, bytes }) => [path, bytes]))).catch(() => undefined);
  }
  function locate(uri: string) {
    const [, name = "", path = ""] = URI.exec(uri) ?? [];
    const record = records.find(name);
    return record && isPortable(record) ? { record, path: decode(path) } : undefined;
  }

  return {
    async list({ cursor = "" }) {
      const page = records.alphabetical(cursor, PAGE_SKILLS);
      const skills = [];
      for (const record of page.filter(isPortable)) skills.push(await entryOf(record));
      return { skills: skills.filter((skill) => skill !== undefined), nextCursor: page[PAGE_SKILLS - 1]?.name };
    },
    async get(uri) {
      const found = locate(uri);
      return found?.path === "SKILL.md" ? entryOf(found.record) : undefined;
    },
    async read(uri) {
      const found = locate(uri);
      const file = found && (await snapshots.files(found.record.snapshot)).find(({ path }) => path === found.path);
      if (!file) return undefined;
      if (file.path === "SKILL.md") onLoad(found.record);
      // The client checks the digest, so a byte order mark must stay.
      return textOf(file) === undefined ? { bytes: file.bytes } : { text: Buffer.from(file.bytes).toString() };
    },
  };
}
