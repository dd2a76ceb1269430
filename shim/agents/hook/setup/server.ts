// The entry for `sluice mcp` among an agent's MCP servers.
import * as z from "zod";
import { SluiceError } from "../../../../shared/errors.ts";
import { SCOPED_TOOLS } from "../../../pipeline/model-tools.ts";
import type { Draft } from "../../setup/draft.ts";
import type { Job } from "../../setup/edit.ts";
import { homeOfLauncher, launcherArgvOf } from "../../setup/launcher.ts";
import { MCP_SERVER } from "../registration.ts";

const Server = z.looseObject({ command: z.string().optional(), args: z.array(z.string()).optional() });
type Server = z.infer<typeof Server>;
export const Servers = z.looseObject({ [MCP_SERVER]: Server.optional() }).nullish();

export const READ_ONLY_TOOLS = SCOPED_TOOLS.filter(({ isReadOnly }) => isReadOnly).map(({ name }) => name);

/** What an agent that filters the environment has to pass on. */
export const VARIABLES = ["SLUICE_HOME", "SLUICE_URL", "SLUICE_TOKEN"];
/** Gemini CLI fills these in as it reads its settings. */
export const VARIABLES_BY_NAME = Object.fromEntries(VARIABLES.map((name) => [name, `\${${name}:-}`]));

/** The name for a server that the user had under ours, such as the Worker's. */
const OTHER_NAME = `${MCP_SERVER}-remote`;

const isOurs = ({ command = "", args = [] }: Server = {}): boolean =>
  /(?:^|[\s/\\])sluice(?:\.mjs)? mcp$/.test([command, ...args].join(" "));

/** Renames the user's own server of our name, or on removal gives the name back. `keys` lead to the servers. */
export function makeRoom(draft: Draft, keys: string[], remove: boolean): string[] {
  const [here, aside] = [MCP_SERVER, OTHER_NAME].map((name) => [...keys, name]) as [string[], string[]];
  const [from, to] = remove ? [aside, here] : [here, aside];
  const mark = `renamed ${here.join("/")}`;
  const server = draft.get(from) as Server | undefined;
  if (!server || isOurs(server) || (remove && (!draft.own.has(mark) || draft.get(to)))) return [];
  if (draft.get(to)) {
    const fault = `${draft.path} has MCP servers of your own named ${MCP_SERVER} and ${OTHER_NAME}`;
    throw new SluiceError("conflict", `${fault}, so it was left alone. Rename one, then run this again.`);
  }
  draft.own.add(mark);
  draft.set(to, server);
  draft.drop(from);
  return [`Your MCP server ${from.at(-1)} is ${remove ? "again" : "now"} named ${to.at(-1)}.`];
}

/** `settings` are the agent's own for a server. What the user has set on our entry stays. */
export function editServer(draft: Draft, keys: string[], settings: object, { home, remove }: Job) {
  const here = [...keys, MCP_SERVER];
  const found = draft.get(here) as Server | undefined;
  const ours = isOurs(found) ? found : undefined;
  if (remove && ours) draft.drop(here);
  const notes = makeRoom(draft, keys, remove);
  const [command, ...args] = [...launcherArgvOf(home), "mcp"];
  if (!remove) draft.set(here, Object.assign({ command, args }, settings, ours, { command, args }));
  return { notes, isFirst: !ours, homes: [home, homeOfLauncher(ours?.command) ?? home] };
}
