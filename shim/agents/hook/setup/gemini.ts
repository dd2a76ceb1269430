// Gemini CLI has hooks and readable folders in its settings, permissions in policy files, and our server in an extension.
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { stringify } from "smol-toml";
import * as z from "zod";
import { snapshotRootOf } from "../../../catalog/snapshot-cache.ts";
import { GEMINI_FOLDER } from "../../../catalog/snapshot-link.ts";
import { readJson } from "../../../lib/files.ts";
import { openDraft } from "../../setup/draft.ts";
import { type Edit, type Job, ownFile } from "../../setup/edit.ts";
import { MCP_SERVER } from "../registration.ts";
import { editFolder } from "./gemini-folder.ts";
import { editHooks, HOOK_NAME, hooksOf } from "./hooks.ts";
import { editServer, makeRoom, READ_ONLY_TOOLS, Servers, VARIABLES_BY_NAME } from "./server.ts";

const List = z.array(z.string()).nullish();
const Settings = z.looseObject({
  hooks: hooksOf("gemini"),
  hooksConfig: z.looseObject({ disabled: List }).nullish(),
  mcpServers: Servers,
  mcp: z.looseObject({ allowed: List, excluded: List }).nullish(),
  context: z.looseObject({ includeDirectories: List }).nullish(),
  policyPaths: List,
});
const Enablement = z.object({ [MCP_SERVER]: z.object({ overrides: z.array(z.string()) }) });
const Extension = z.looseObject({ mcpServers: Servers });

function policyFor(home: string): string {
  // A path may be relative, so these are its telling parts.
  const places = [
    GEMINI_FOLDER,
    String.raw`${basename(home).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}[/\\][./\\]*snapshots[/\\]`,
    String.raw`snapshots[/\\][^"]*[-.][0-9a-f]{12}[/\\]`,
  ];
  const rule = [
    // At the lowest priority, so that any rule of the user's own decides first.
    { mcpName: MCP_SERVER, toolName: READ_ONLY_TOOLS, decision: "allow", priority: 0 },
    // An included folder can otherwise be written to as the project can.
    {
      toolName: ["write_file", "replace"],
      argsPattern: String.raw`\x00"file_path":"[^"]*(?:${places.join("|")})`,
      decision: "deny",
      priority: 999,
      denyMessage: "Sluice's copies of skills are read-only.",
    },
  ];
  return `# Written by \`sluice setup gemini\`.\n\n${stringify({ rule })}`;
}

function obstaclesIn(folder: string, path: string, { hooksConfig, mcp }: z.infer<typeof Settings>): string[] {
  const isLeftOut = mcp?.excluded?.includes(MCP_SERVER) || (mcp?.allowed?.length && !mcp.allowed.includes(MCP_SERVER));
  const overrides = Enablement.safeParse(readJson(join(folder, "extensions", "extension-enablement.json"))).data;
  return [
    overrides?.[MCP_SERVER].overrides.includes(`!${homedir()}/*`) &&
      `Sluice's tools are off. Run \`gemini extensions enable ${MCP_SERVER}\`.`,
    hooksConfig?.enabled === false && `No hook runs until you take \`hooksConfig.enabled\` out of ${path}.`,
    hooksConfig?.disabled?.includes(HOOK_NAME) &&
      `The hook is turned off. Run \`/hooks enable ${HOOK_NAME}\` in Gemini CLI.`,
    isLeftOut && `Sluice's tools are off until \`mcp.allowed\` and \`mcp.excluded\` in ${path} let ${MCP_SERVER} in.`,
  ].filter((obstacle) => typeof obstacle === "string");
}

export function editGemini(job: Job): Edit {
  const { folder, home, remove } = job;
  const settings = openDraft(join(folder, "settings.json"), Settings, job);
  // Only where it is needed, since `gemini hooks migrate` copies hooks into the project with their variables filled in.
  const { GITHUB_SHA, SURFACE } = job.invocation.env;
  const isFiltered =
    GITHUB_SHA || SURFACE === "Github" || settings.get(["security", "environmentVariableRedaction", "enabled"]);
  const hooks = editHooks("gemini", settings, job, isFiltered ? { env: VARIABLES_BY_NAME } : {});
  // `gemini mcp add` saves the servers of the settings with their variables filled in, which would store the token.
  const extension = openDraft(join(folder, "extensions", MCP_SERVER, "gemini-extension.json"), Extension, job);
  const { isFirst, homes } = editServer(extension, ["mcpServers"], { env: VARIABLES_BY_NAME }, job);
  for (const [key, value] of Object.entries({ name: MCP_SERVER, version: "1.0.0" })) {
    if (!remove) extension.set([key], extension.get([key]) ?? value);
    else if (!isFirst) extension.drop([key]);
  }
  const notes = makeRoom(settings, ["mcpServers"], remove);

  const { included, steps } = editFolder(job);
  const ours = [...homes.map(snapshotRootOf), join(folder, GEMINI_FOLDER)];
  settings.grant(["context", "includeDirectories"], { ours, wanted: remove ? [] : [included], isFirst });

  const policy = join(folder, "policies", "sluice.toml");
  // These are read in place of the policies folder.
  const hasPaths = !remove && settings.values.policyPaths?.some((path) => path !== policy);
  settings.grant(["policyPaths"], { ours: [policy], wanted: hasPaths ? [policy] : [], isFirst });
  return {
    ...hooks,
    files: [
      settings.change(["trailing commas", "byte order mark"]),
      extension.change(),
      ownFile(policy, remove ? "" : policyFor(home)),
    ],
    steps,
    notes: [...hooks.notes, ...notes],
    obstacles: obstaclesIn(folder, settings.path, settings.values),
  };
}
