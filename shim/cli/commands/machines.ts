import type { Command } from "commander";
import {
  describeAgents,
  describeChange,
  describeCrowding,
  MACHINE_DAYS_KEPT,
  type MachineList,
  UPTAKE_LABELS,
} from "../../../shared/api/machines.ts";
import { plural } from "../../../shared/text.ts";
import { machineIdOf } from "../../catalog/team/machine.ts";
import { homeOf } from "../../settings/places.ts";
import { invocation, teamClient } from "../context.ts";
import { type JsonOption, print, table, warn } from "../output.ts";
import { parseTarget, type Target } from "./govern.ts";

function describe({ change, machines }: MachineList, here: string): string[] {
  if (machines.length === 0) return [`No machine that you may see has checked in ${MACHINE_DAYS_KEPT} days.`];
  const rows = machines.map((one) => [
    one.account,
    one.id ? `${one.id.slice(0, 8)} ${one.os}${one.id === here ? " (this one)" : ""}` : "",
    one.seenAt.slice(0, 16).replace("T", " "),
    ...(one.uptake ? [UPTAKE_LABELS[one.uptake]] : []),
    describeAgents(one),
  ]);
  const lines = table(["WHO", "MACHINE", "LAST SEEN (UTC)", ...(change ? ["CHANGE"] : []), "AGENTS"], rows);
  if (!change) return lines;
  const taken = machines.filter(({ uptake }) => uptake === "taken").length;
  const all = plural(machines.length, "machine");
  return [...lines, "", `${taken} of the ${all} that you may see confirmed ${describeChange(change)}.`];
}

export function addMachines(program: Command): void {
  program
    .command("machines")
    .summary("list connected machines, and which have taken a rollback or revocation")
    .description(
      "List connected machines, and which have taken the last rollback or revocation. A machine confirms one at the check after the one that brought it.",
    )
    .argument("[name]", "ask about this record's, or with name@3 that version's", parseTarget)
    .action(async (target: Target | undefined, options: JsonOption) => {
      const client = teamClient();
      const list = await client.machines({ ...target });
      for (const account of list.crowded) warn(describeCrowding(account));
      print(options, list, () => describe(list, machineIdOf(homeOf(invocation), client.login.url)));
    });
}
