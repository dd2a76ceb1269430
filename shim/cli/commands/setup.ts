import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { AGENT_TITLES, AGENTS, type Agent } from "../../../shared/agents.ts";
import { agentNamed } from "../../agents/folders.ts";
import type { SetupOptions, SetupReport } from "../../agents/setup/setup.ts";
import { loginPathOf } from "../../settings/login.ts";
import { invocation } from "../context.ts";
import { type JsonOption, print } from "../output.ts";

export function parseAgent(text: string): Agent {
  const agent = agentNamed(text);
  if (agent) return agent;
  throw new InvalidArgumentError(`Give one of ${AGENTS.join(", ")}.`);
}

function describe(
  { agent, status, path, changed, entry, notes, obstacles, dryRun }: SetupReport,
  { remove }: SetupOptions,
): string[] {
  const title = AGENT_TITLES[agent];
  const outcome = {
    added: `${dryRun ? "Would add" : "Added"} Sluice to ${path}:`,
    updated: `${dryRun ? "Would update" : "Updated"} Sluice in ${path}:`,
    removed: `${dryRun ? "Would remove" : "Removed"} Sluice from ${path}.`,
    unchanged: remove ? `${path} has nothing to remove.` : `${title} is already set up, and ${path} needs no change:`,
  }[status];
  const others = changed.filter((one) => one !== path);
  const needsLogin = !remove && !invocation.env.SLUICE_URL && !existsSync(loginPathOf(invocation));
  return [
    outcome,
    ...(remove ? [] : [`  ${entry}`]),
    ...(others.length > 0 ? [`${dryRun ? "Would also change" : "Also changed"} ${others.join(", ")}.`] : []),
    ...notes,
    ...obstacles,
    ...(needsLogin ? ["For the team's skills, run `sluice login URL`."] : []),
    ...(status === "unchanged" || dryRun ? [] : [`This takes effect in the next ${title} session.`]),
  ];
}

export function addSetup(program: Command): void {
  program
    .command("setup")
    .summary("connect one agent to Sluice")
    .description("Add Sluice to an agent's configuration, keeping what is there. No token is written.")
    .argument("<agent>", AGENTS.join(", "), parseAgent)
    .option("--remove", "take Sluice out of it")
    .option("--dry-run", "say what would change, and change nothing")
    .action(async (agent: Agent, options: JsonOption & SetupOptions) => {
      const { setUp } = await import("../../agents/setup/setup.ts");
      print(options, await setUp(agent, invocation, options), (report) => describe(report, options));
    });
}
