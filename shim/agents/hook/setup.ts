// Claude Code and Codex run `sluice hook`, and register hooks in the same shape.
import { join } from "node:path";
import * as z from "zod";
import { CLI_ARGV, shellLine } from "../../lib/package.ts";
import { type Edit, openConfig } from "../setup/config-file.ts";

const Group = z.looseObject({ hooks: z.array(z.looseObject({ command: z.string().optional() })).optional() });
type Group = z.infer<typeof Group>;
const Groups = z.array(Group).optional();

const Hooks = z.looseObject({ SessionStart: Groups, UserPromptSubmit: Groups, PostToolUse: Groups });
const EVENTS = Hooks.keyof().options;
const HooksFile = z.looseObject({ hooks: Hooks.nullish() });

/** Codex reads files through its shell, which its hooks know as `Bash`. */
const LAYOUT = {
  claude: { file: "settings.json", tools: "Read|Bash" },
  codex: { file: "hooks.json", tools: "Bash" },
};

const WORD = String.raw`(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>=])+`;
const ONE_COMMAND = new RegExp(String.raw`^\s*(?:${WORD}\s+){1,2}hook(?:\s+--agent[ =][\w-]+)?\s*$`);
const runsSluice = (command = ""): boolean => /(?:^|[\s/\\'"])sluice(?:\.mjs)?['"]?\s+hook(?![\w-])/.test(command);

/** As this command or the manual writes it, from any installation. With variables or pipes it is the user's own. */
const isOurs = (command = ""): boolean => runsSluice(command) && ONE_COMMAND.test(command);

const commandsIn = (groups: Group[] = []) => groups.flatMap(({ hooks = [] }) => hooks.map(({ command }) => command));

/** Our first hook gets `command` in its place, with any timeout or matcher that the user gave it. The rest go. */
function replaceOurs(groups: Group[], command: string | undefined): Group[] {
  const first = groups.flatMap(({ hooks = [] }) => hooks).find((hook) => isOurs(hook.command));
  return groups
    .map((group) => {
      if (!group.hooks?.some((hook) => isOurs(hook.command))) return group;
      const hooks = group.hooks
        .filter((hook) => !isOurs(hook.command) || (hook === first && command))
        .map((hook) => (hook === first ? { ...hook, command } : hook));
      return hooks.length > 0 ? { ...group, hooks } : undefined;
    })
    .filter((group) => group !== undefined);
}

export function editHooks(agent: keyof typeof LAYOUT, folder: string, remove: boolean): Edit {
  const { file, tools } = LAYOUT[agent];
  const { path, values, edited, isJsonc } = openConfig(join(folder, file), HooksFile);
  const entry = shellLine([...CLI_ARGV, "hook", "--agent", agent]);
  const hooks = { ...values.hooks };
  const wasThere = EVENTS.some((event) => commandsIn(hooks[event]).some(isOurs));
  const notes: string[] = [];

  for (const event of EVENTS) {
    const commands = commandsIn(hooks[event]).filter(runsSluice);
    const hasOwn = !commands.every(isOurs);
    if (hasOwn) notes.push(`${event} runs Sluice through a command of your own, which was left as it is.`);
    const groups = replaceOurs(hooks[event] ?? [], remove || hasOwn ? undefined : entry);
    if (!remove && commands.length === 0)
      groups.push({ ...(event === "PostToolUse" && { matcher: tools }), hooks: [{ type: "command", command: entry }] });
    if (groups.length > 0) hooks[event] = groups;
    else if (commands.length > 0) delete hooks[event];
  }

  if (!remove && values.disableAllHooks === true) notes.push("No hook runs while `disableAllHooks` is set there.");
  if (!remove && agent === "codex")
    notes.push("Codex skips a new or changed hook until you trust it: start `codex`, and approve these in /hooks.");
  const text = remove && !wasThere ? undefined : edited({ hooks: Object.keys(hooks).length > 0 ? hooks : undefined });
  return { path, text, wasThere, entry, notes, isIgnored: isJsonc };
}
