import type { Command } from "commander";
import { AGENT_TITLES } from "../../../shared/agents.ts";
import { messageOf } from "../../../shared/errors.ts";
import type { SetupReport } from "../../agents/setup/setup.ts";
import type { Check } from "../../pipeline/diagnostics/diagnose.ts";
import { invocation } from "../context.ts";
import { print } from "../output.ts";
import { printChecks, runChecks } from "./doctor.ts";
import { describeLogin, type LoginOptions, logIn, withLoginArguments } from "./login.ts";

const NO_AGENT: Check = {
  topic: "agents",
  status: "warning",
  message: "None was found. Install one and run this again, or name it in `sluice setup AGENT`.",
};

const describe = ({ agent, status, changed, notes }: SetupReport): string[] => [
  status === "unchanged"
    ? `${AGENT_TITLES[agent]} is already set up.`
    : `Set up ${AGENT_TITLES[agent]}, from its next session on:`,
  ...[...changed, ...notes].map((line) => `  ${line}`),
];

async function join(address: string | undefined, options: LoginOptions): Promise<void> {
  const { findAgents } = await import("../../agents/setup/check.ts");
  const { setUp } = await import("../../agents/setup/setup.ts");
  const login = await logIn(address, options);
  // The sync and the checks are of this login, whatever the shell had.
  for (const name of ["SLUICE_URL", "SLUICE_TOKEN"]) delete invocation.env[name];

  const found = findAgents(invocation);
  const agents: SetupReport[] = [];
  const faults = found.length > 0 ? [] : [NO_AGENT];
  for (const agent of found) {
    try {
      agents.push(await setUp(agent, invocation));
    } catch (error) {
      faults.push({ topic: agent, status: "failed", message: messageOf(error) });
    }
  }
  if (!options.json) print(options, login, () => [describeLogin(login), ...agents.flatMap(describe), ""]);
  const checks = await runChecks(agents.map(({ agent }) => agent));
  printChecks(options, [...checks, ...faults], { login, agents });
}

export function addJoin(program: Command): void {
  withLoginArguments(program.command("join"))
    .summary("log in, and connect every agent on this machine")
    .description("Log in, set up each agent that is installed, fetch the catalog, and check it all.")
    .action(join);
}
