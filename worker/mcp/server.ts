import { McpServer } from "@modelcontextprotocol/server";
import { SkillsExtension } from "@modelcontextprotocol/server/ext/skills";
import * as z from "zod";
import { parseReference } from "../../shared/activation/references.ts";
import type { TeamRecord } from "../../shared/api/records.ts";
import { shownTextOf } from "../../shared/checks/text-files.ts";
import { formatBytes, LIMITS } from "../../shared/limits.ts";
import { PageNumber, pageOf } from "../../shared/paging.ts";
import { foldName } from "../../shared/records/names.ts";
import { clip, oneLine } from "../../shared/text.ts";
import { resolverOf } from "../playground/resolver.ts";
import type { Store } from "../store/store.ts";
import { fileAt, skillSource } from "./skill-source.ts";

const DESCRIPTION_CHARS = 600;
const instructions =
  "This server has the team's skills: written procedures for particular tasks. Before a task that one may cover, " +
  "call skill_search, and follow what skill_read gives for a match.";
const annotations = { readOnlyHint: true, openWorldHint: false };

/** A client that expects news of a list holds a stream open, and so keeps the Durable Object awake. */
const capabilities = { tools: { listChanged: false }, resources: { listChanged: false } };

const Search = z.object({
  query: z.string().max(LIMITS.taskChars).describe("The task, or keywords for it"),
  limit: z.int().min(1).max(50).default(8),
});
const Read = z.object({
  name: z.string(),
  path: z.string().optional().describe("One of the skill's other files"),
  version: z.int().positive().optional().describe("By default, the live one"),
  page: PageNumber,
});

const reply = (...texts: string[]) => ({ content: texts.map((text) => ({ type: "text" as const, text })) });

/** One skill may send the model to another as `plugin:skill`. */
function nameMeantBy(word: string, store: Store): string {
  const specifier = parseReference(word);
  const resolution = specifier?.plugin ? resolverOf(store).resolve(specifier) : undefined;
  return resolution?.outcome === "found" ? resolution.record.name : foldName(word);
}

/** The catalog for any MCP client: two tools, and the skills extension for those that know it. */
export function mcpServer(store: Store, { countsUse }: { countsUse: boolean }): McpServer {
  const onLoad = ({ name, version }: TeamRecord) =>
    countsUse && store.usage.count([{ name, version, offered: 0, loaded: 1, named: 0 }]);
  const extensions = [new SkillsExtension({ source: skillSource(store, onLoad) })];
  const server = new McpServer({ name: "sluice", version: "1" }, { instructions, capabilities, extensions });

  server.registerTool(
    "skill_search",
    {
      description: "Search the team's skills. Gives each match's name and description.",
      inputSchema: Search,
      annotations,
    },
    async ({ query, limit }) => {
      const lines = (await store.index.rank(query, limit, { without: store.lookups.scopingIn().without }))
        .filter(({ score }) => score > 0)
        .map(({ item }) => `${item.name}: ${clip(oneLine(item.description), DESCRIPTION_CHARS)}`);
      return reply(lines.join("\n") || "No skill matches. Try other words, or go on without one.");
    },
  );

  server.registerTool(
    "skill_read",
    { description: "Read a skill's instructions, or one of its other files.", inputSchema: Read, annotations },
    async ({ name, path, version, page = 1 }) => {
      const meant = nameMeantBy(name, store);
      const asked = version ? store.records.at(meant, version) : store.records.get(meant);
      const { record, files, file } = await fileAt(store, asked, path || asked.entryFile);
      const others = files.filter((one) => one !== file).map((one) => one.path);
      if (!file) throw new Error(`${record.name} has no such file. It has: ${others.join(", ")}`);
      const text = file.bytes.length <= LIMITS.entryBytes ? shownTextOf(file) : undefined;
      if (text === undefined)
        throw new Error(`That is no text of up to ${formatBytes(LIMITS.entryBytes)}. \`sluice pull\` fetches it.`);
      if (file.path !== record.entryFile) return reply(...pageOf([text], page));
      if (page === 1) onLoad(record);
      const listing = others.length > 0 ? [`Its other files, which \`path\` reads: ${others.join(", ")}`] : [];
      return reply(...pageOf([text, ...listing], page));
    },
  );
  return server;
}
