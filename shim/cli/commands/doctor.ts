import type { Command } from "commander";
import type { Agent } from "../../../shared/agents.ts";
import { markedProse } from "../../../shared/marks.ts";
import { olderTools } from "../../agents/pi/older-tools.ts";
import { type Check, diagnose } from "../../pipeline/diagnostics/diagnose.ts";
import { invocation, workspace } from "../context.ts";
import { EXIT, type JsonOption, paint, print } from "../output.ts";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

/** Brings the cache up to date, and checks it all. By default the agents are those that are found. */
export async function runChecks(agents?: Agent[]): Promise<Check[]> {
  const { checkAgents } = await import("../../agents/setup/check.ts");
  const opened = await workspace();
  const checks = await diagnose(opened, { olderTools: await olderTools(invocation) });
  return [...checks, ...(await checkAgents(invocation, agents))];
}

/** `more` goes into the JSON. */
export function printChecks(options: JsonOption, checks: Check[], more?: object): void {
  const ok = checks.every(({ status }) => status !== "failed");
  print(options, { ok, ...more, checks }, () =>
    checks.map(
      ({ status, topic, message }) =>
        `${paint(COLOURS[status], status.padEnd(8))} ${topic.padEnd(10)} ${markedProse(message)}`,
    ),
  );
  if (!ok) process.exitCode = EXIT.failed;
}

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check the settings, the login, the cache, every source and every agent")
    .action(async (options: JsonOption) => printChecks(options, await runChecks()));
}
