// Claude Code has hooks and permissions in its settings, and the user's MCP servers in the file of its own state.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sessionsFolderOf } from "../../../catalog/hook-folders.ts";
import { snapshotRootOf } from "../../../catalog/snapshot-cache.ts";
import { movedSnapshotsOf } from "../../../catalog/snapshot-link.ts";
import { targetOf } from "../../../lib/files.ts";
import { expandPath } from "../../../settings/places.ts";
import { configFolderOf } from "../../folders.ts";
import type { Extra } from "../../setup/config-file.ts";
import { openDraft } from "../../setup/draft.ts";
import type { Edit, Job } from "../../setup/edit.ts";
import { MCP_SERVER } from "../registration.ts";
import { editHooks, hooksOf } from "./hooks.ts";
import { editServer, makeRoom, READ_ONLY_TOOLS, Servers } from "./server.ts";

const Settings = z.looseObject({
  hooks: hooksOf("claude"),
  permissions: z.looseObject({ allow: z.array(z.string()).nullish() }).nullish(),
});
const State = z.looseObject({ mcpServers: Servers, projects: z.looseObject({}).nullish() });

const REFUSED: Extra[] = ["comments", "trailing commas"];

export function stateFileOf({ invocation: { env, cwd }, folder }: Pick<Job, "invocation" | "folder">): string {
  const older = join(folder, ".config.json");
  return existsSync(older) ? older : join(expandPath(env.CLAUDE_CONFIG_DIR || "~", cwd), ".claude.json");
}

/** A rule's path is a gitignore pattern, and is absolute only after `//`. */
const readRule = (folder: string, pattern: string): string =>
  `Read(/${folder.replace(/[\\*?[\]]/g, "\\$&")}/${pattern})`;

/** A path and what it leads to must both be allowed. Setting up Gemini CLI, now or later, moves the snapshots. */
function grantsFor(home: string, { invocation }: Job): string[] {
  const moved = movedSnapshotsOf(targetOf(configFolderOf("gemini", invocation)));
  const rules = [home, targetOf(home)].flatMap((one) => [
    ...[snapshotRootOf(one), targetOf(snapshotRootOf(one)), movedSnapshotsOf(one)].map((folder) =>
      readRule(folder, "**"),
    ),
    readRule(sessionsFolderOf(one), "*/*.md"),
  ]);
  return [
    ...new Set([...rules, readRule(moved, "**")]),
    ...READ_ONLY_TOOLS.map((tool) => `mcp__${MCP_SERVER}__${tool}`),
  ];
}

export function editClaude(job: Job): Edit {
  const settings = openDraft(join(job.folder, "settings.json"), Settings, job);
  const state = openDraft(stateFileOf(job), State, job);
  const hooks = editHooks("claude", settings, job);
  const { notes, isFirst, homes } = editServer(state, ["mcpServers"], { type: "stdio", alwaysLoad: true }, job);
  // A project's own entry would hide ours there.
  for (const project of Object.keys(state.values.projects ?? {}))
    notes.push(...makeRoom(state, ["projects", project, "mcpServers"], job.remove));
  const wanted = job.remove ? [] : grantsFor(job.home, job);
  settings.grant(["permissions", "allow"], {
    ours: homes.flatMap((home) => grantsFor(home, job)),
    wanted,
    isFirst: isFirst && !hooks.wasThere,
  });

  return {
    ...hooks,
    files: [settings.change(REFUSED), state.change(REFUSED)],
    notes: [...hooks.notes, ...new Set(notes)],
    obstacles:
      settings.values.disableAllHooks === true
        ? [`No hook runs until you take \`disableAllHooks\` out of ${settings.path}.`]
        : [],
  };
}
