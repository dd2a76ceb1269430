// Claude Code, Codex and Gemini CLI run `sluice hook`, and register hooks in the same shape.
import * as z from "zod";
import { SluiceError } from "../../../../shared/errors.ts";
import { shellLine } from "../../../lib/package.ts";
import { isWindows, windowsLine } from "../../../lib/windows.ts";
import type { Draft } from "../../setup/draft.ts";
import type { Job } from "../../setup/edit.ts";
import { launcherArgvOf } from "../../setup/launcher.ts";
import { HOOK_EVENTS, type HookAgent, hookArgsOf } from "../registration.ts";

const Hook = z.looseObject({ command: z.string().optional() });
export type Hook = z.infer<typeof Hook>;
const Group = z.looseObject({ matcher: z.string().nullish(), hooks: z.array(Hook).optional() });
export type Group = z.infer<typeof Group>;
const Groups = z.array(Group);

/** Only our events must be well formed. */
export const hooksOf = (agent: HookAgent) =>
  z
    .looseObject(Object.fromEntries(Object.keys(HOOK_EVENTS[agent]).map((event) => [event, Groups.optional()])))
    .nullish();

const isEvent = (entry: [string, unknown]): entry is [string, Group[]] => Groups.safeParse(entry[1]).success;

/** By event, the groups of a file's `hooks`. */
export const groupsIn = (hooks: unknown): Map<string, Group[]> => new Map(Object.entries(hooks ?? {}).filter(isEvent));

/** What Gemini CLI shows while it runs, and turns it off by. */
export const HOOK_NAME = "sluice";

/** A prompt may wait 15 s for the Worker. */
const TIMEOUT_SECONDS = 20;

const WORD = String.raw`(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>=])+`;
const ONE_COMMAND = new RegExp(
  String.raw`^\s*(?:${WORD}\s+){1,2}hook(?:\s+--agent[ =][\w-]+|\s+--[\w-]+)*(?:\s+2>/dev/null)?\s*$`,
);
export const runsSluice = ({ command = "" }: Hook): boolean =>
  /(?:^|[\s/\\'"])sluice(?:\.mjs)?['"]?\s+hook(?![\w-])/.test(command);

/** As this command or the manual writes it, from any installation. With variables or pipes it is the user's own. */
export const isOurs = (hook: Hook): boolean => runsSluice(hook) && ONE_COMMAND.test(hook.command!);

/** On Windows, Claude Code runs it in Git Bash, Gemini CLI in PowerShell, and Codex in PowerShell or with `cmd.exe /C`. */
export function hookCommandOf(agent: HookAgent, launcher: string[]): string {
  const argv = [...launcher, ...hookArgsOf(agent)];
  if (agent === "claude") return shellLine(argv);
  // Gemini CLI takes any complaint with an exit code above 1 for a veto, even the shell's that a file is missing.
  if (!isWindows()) return agent === "gemini" ? `exec ${shellLine(argv)} 2>/dev/null` : shellLine(argv);
  const line = windowsLine(argv);
  if (line) return line;
  throw new SluiceError(
    "invalid_request",
    `A hook on Windows cannot run ${launcher.join(" ")}, whose path has %, $ or a quote. Install it in another folder.`,
  );
}

function hookFor(agent: HookAgent, home: string) {
  const hook = { type: "command", command: hookCommandOf(agent, launcherArgvOf(home)), timeout: TIMEOUT_SECONDS };
  return agent === "gemini" ? { ...hook, timeout: TIMEOUT_SECONDS * 1000, name: HOOK_NAME } : hook;
}

/** Leaves `wanted` as our only hook, in the first one's place if it can be, and with what the user has set on that. */
function replaceOurs(groups: Group[], wanted: Hook | undefined, matcher = ""): Group[] {
  const first = groups.flatMap(({ hooks = [] }) => hooks).find(isOurs);
  const hook: Hook | undefined = wanted && { ...wanted, ...first, command: wanted.command };
  const placeFor = (hook: Hook) => ({ ...(matcher && { matcher }), hooks: [hook] });
  const replaced = groups.flatMap((group): Group[] => {
    const all: Hook[] = group.hooks ?? [];
    if (!all.some(isOurs)) return [group];
    if (hook && all.includes(first!) && all.every(isOurs)) return [placeFor(hook)];
    const stays = hook && (group.matcher ?? "") === matcher;
    const hooks = all.map((one) => (one === first && stays ? hook : one)).filter((one) => one === hook || !isOurs(one));
    return hooks.length > 0 ? [{ ...group, hooks }] : [];
  });
  return !hook || replaced.some(({ hooks }) => hooks?.includes(hook)) ? replaced : [...replaced, placeFor(hook)];
}

/** Registers the hook for the agent's events, and takes it out of all others. `more` is added to it. */
export function editHooks(agent: HookAgent, draft: Draft, { home, remove }: Job, more?: object) {
  const [hook, matchers, before] = [
    { ...hookFor(agent, home), ...more },
    HOOK_EVENTS[agent],
    groupsIn(draft.get(["hooks"])),
  ];
  const notes: string[] = [];
  let wasThere = false;
  for (const event of new Set([...Object.keys(matchers), ...before.keys()])) {
    const groups = before.get(event) ?? [];
    const running = groups.flatMap(({ hooks = [] }) => hooks).filter(runsSluice);
    const hasOwn = !running.every(isOurs);
    if (hasOwn) notes.push(`${event} runs Sluice through a command of your own, which was left as it is.`);
    wasThere ||= running.some(isOurs);
    const isWanted = !remove && !hasOwn && event in matchers;
    draft.setList(["hooks", event], replaceOurs(groups, isWanted ? hook : undefined, matchers[event]));
  }
  return { entry: hook.command, wasThere, notes };
}
