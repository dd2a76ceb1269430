// Codex has hooks in hooks.json. Its config.toml has the MCP servers, and a digest of each hook that the user trusts.
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../../shared/digest.ts";
import { targetOf } from "../../../lib/files.ts";
import { type Draft, openDraft } from "../../setup/draft.ts";
import type { Edit, Job } from "../../setup/edit.ts";
import { MCP_SERVER } from "../registration.ts";
import { editHooks, groupsIn, type Hook, hooksOf, isOurs, runsSluice } from "./hooks.ts";
import { editServer, Servers, VARIABLES } from "./server.ts";

const HooksFile = z.looseObject({ hooks: hooksOf("codex") });
const Config = z.looseObject({
  mcp_servers: Servers,
  hooks: z.looseObject({ state: z.record(z.string(), z.looseObject({})).optional() }).optional(),
});

/** Some models would otherwise have to search for the tools first. */
const SERVER = { env_vars: VARIABLES, omit_tools_from: ["deferred"] };

/** Codex's digest is of the hook as it has read it, with its defaults, and with the keys in order. */
function digestOf(event: string, matcher: string | undefined, hook: Hook): string {
  const { additionalContextLimit, async = false, command, statusMessage, timeout, type } = hook;
  const hooks = [{ additionalContextLimit, async, command, statusMessage, timeout, type }];
  return `sha256:${sha256(JSON.stringify({ event_name: event, hooks, matcher }))}`;
}

/** Each hook of a file, with the keys of its state in config.toml. */
const listHooks = (file: Draft, path: string) =>
  [...groupsIn(file.get(["hooks"]))].flatMap(([name, groups]) => {
    const event = name.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    return groups.flatMap(({ matcher, hooks = [] }, group) =>
      hooks.map((hook, index) => ({
        hook,
        event,
        keys: ["hooks", "state", `${path}:${event}:${group}:${index}`],
        digest: digestOf(event, matcher ?? undefined, hook),
      })),
    );
  });
type Listed = ReturnType<typeof listHooks>;

/** Trusts our hooks. State goes by a hook's position, so that of the user's own follows them when ours move or go. */
function editTrust(config: Draft, before: Listed, after: Listed): void {
  const states = after.map(({ hook, event, keys, digest }) => {
    const old = before.find((one) => (isOurs(hook) ? isOurs(one.hook) && one.event === event : one.hook === hook));
    const state = old && (config.get(old.keys) as object | undefined);
    return { keys, state: isOurs(hook) ? { ...state, trusted_hash: digest } : state };
  });
  for (const { keys } of before) config.drop(keys);
  for (const { keys, state } of states) if (state) config.set(keys, state);
}

function obstaclesIn({ get, path }: Draft, hooks: Listed): string[] {
  const states = hooks.filter(({ hook }) => runsSluice(hook)).map(({ keys }) => Object(get(keys)));
  return [
    states.some(({ enabled, trusted_hash }) => enabled === false || !trusted_hash) &&
      "A hook that runs Sluice is turned off or not trusted. Start `codex`, and approve it in /hooks.",
    get(["features", "hooks"]) === false && `No hook runs until you take \`features.hooks\` out of ${path}.`,
    get(["mcp_servers", MCP_SERVER, "enabled"]) === false &&
      `Sluice's tools are off until you take \`mcp_servers.${MCP_SERVER}.enabled\` out of ${path}.`,
  ].filter((obstacle) => obstacle !== false);
}

export function editCodex(job: Job): Edit {
  const file = openDraft(join(job.folder, "hooks.json"), HooksFile, job);
  const config = openDraft(join(job.folder, "config.toml"), Config, job);
  // Codex follows links in that variable, and not in its default.
  const source = join(job.invocation.env.CODEX_HOME ? targetOf(job.folder) : job.folder, "hooks.json");
  const before = listHooks(file, source);
  const hooks = editHooks("codex", file, job);
  const after = listHooks(file, source);
  const { notes } = editServer(config, ["mcp_servers"], SERVER, job);

  const lacksTrust = ({ hook, keys, digest }: Listed[number]) =>
    isOurs(hook) && config.get([...keys, "trusted_hash"]) !== digest;
  const isUntrusted = before.some(lacksTrust);
  if (after.some(lacksTrust))
    notes.push("Codex runs only the hooks that you trust. Sluice's are marked as trusted, and no others.");
  editTrust(config, before, after);
  return {
    ...hooks,
    files: [file.change(["comments", "trailing commas", "byte order mark"]), config.change()],
    isUntrusted,
    notes: [...hooks.notes, ...notes],
    obstacles: obstaclesIn(config, after),
  };
}
