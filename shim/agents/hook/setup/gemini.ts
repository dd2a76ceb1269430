// Gemini CLI has hooks, MCP servers and readable folders in its settings, and permissions in policy files.
import { join } from "node:path";
import { stringify } from "smol-toml";
import * as z from "zod";
import { snapshotRootOf } from "../../../catalog/snapshot-cache.ts";
import { openDraft } from "../../setup/draft.ts";
import { type Edit, type Job, ownFile } from "../../setup/edit.ts";
import { MCP_SERVER } from "../registration.ts";
import { editHooks, hooksOf } from "./hooks.ts";
import { editServer, READ_ONLY_TOOLS, Servers, VARIABLES_BY_NAME } from "./server.ts";

const Settings = z.looseObject({
  hooks: hooksOf("gemini"),
  mcpServers: Servers,
  context: z.looseObject({ includeDirectories: z.array(z.string()).nullish() }).nullish(),
});

const RULES = [
  // At the lowest priority, so that any rule of the user's own decides first.
  { mcpName: MCP_SERVER, toolName: READ_ONLY_TOOLS, decision: "allow", priority: 0 },
  // An included folder can be written to as the project can. A path may be relative, so this goes by a skill's folder.
  {
    toolName: ["write_file", "replace"],
    argsPattern: String.raw`\x00"file_path":"(?:[^"]*[/\\])?snapshots[/\\]+[^"/\\]+[-.][0-9a-f]{12}\b`,
    decision: "deny",
    priority: 999,
    denyMessage: "Sluice's copies of skills are read-only.",
  },
];

export function editGemini(job: Job): Edit {
  const settings = openDraft(join(job.folder, "settings.json"), Settings, job);
  const hooks = editHooks("gemini", settings, job);
  const { notes, isFirst, homes } = editServer(settings, ["mcpServers"], { env: VARIABLES_BY_NAME }, job);
  const wanted = job.remove ? [] : [snapshotRootOf(job.home)];
  settings.grant(["context", "includeDirectories"], { ours: homes.map(snapshotRootOf), wanted, isFirst });
  const policy = job.remove ? "" : `# Written by \`sluice setup gemini\`.\n\n${stringify({ rule: RULES })}`;
  return {
    ...hooks,
    files: [settings.change(), ownFile(join(job.folder, "policies", "sluice.toml"), policy)],
    notes: [...hooks.notes, ...notes],
  };
}
