import type { Command } from "commander";
import { partsOf, SAVINGS_METHOD, type SavingsReport } from "../../../shared/api/savings.ts";
import { USAGE_DAYS_KEPT } from "../../../shared/api/usage.ts";
import { plural } from "../../../shared/text.ts";
import { teamClient, wholeNumber, workspace } from "../context.ts";
import { type JsonOption, print, table } from "../output.ts";

function describe({ days, total, saved }: SavingsReport): string[] {
  const period = `In the last ${plural(days.length, "day")}`;
  if (!Object.values(total).some(Boolean)) return [`${period}, nothing was counted.`];
  const rows = partsOf(total).map(({ part, baseline, added, saved }) => [
    part,
    ...[baseline, added, saved].map((bytes) => bytes.toLocaleString("en-US")),
  ]);
  return [
    ...table(["BYTES", "WITHOUT SLUICE", "WITH SLUICE", "SAVED"], rows),
    "",
    saved >= 0
      ? `${period}, Sluice kept ${plural(saved, "byte")} out of the team's conversations.`
      : `${period}, Sluice added ${plural(-saved, "byte")} more than it kept out.`,
    "",
    ...SAVINGS_METHOD,
  ];
}

export function addSavings(program: Command): void {
  program
    .command("savings")
    .description("show how much text was kept out of the team's conversations, less what Sluice added")
    .option("--days <n>", "how far back to look", wholeNumber(1, USAGE_DAYS_KEPT), 30)
    .action(async (options: JsonOption & { days: number }) => {
      await (await workspace()).team?.usage?.send();
      print(options, await teamClient().savings(options.days), describe);
    });
}
