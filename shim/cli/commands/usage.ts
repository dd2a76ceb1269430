import type { Command } from "commander";
import { USAGE_DAYS_KEPT, type UsageReport } from "../../../shared/api/usage.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { foldName } from "../../../shared/records/names.ts";
import { plural } from "../../../shared/text.ts";
import { teamClient, wholeNumber, workspace } from "../context.ts";
import { type JsonOption, print, table } from "../output.ts";

type Options = JsonOption & { days: number; limit: number; unused?: boolean };

function describe({ days, skills, unused }: UsageReport, showsUnused = false): string[] {
  const period = `in the last ${plural(days.length, "day")}`;
  const [header, rows] = showsUnused
    ? [["NAME", "OFFERED"], unused.records.map(({ name, offered }) => [name, offered])]
    : [
        ["NAME", "VERSION", "OFFERED", "LOADED", "NAMED"],
        skills
          .flatMap((skill) => [...(skill.versions.length > 1 ? [{ ...skill, version: "all" }] : []), ...skill.versions])
          .map((one) => [one.name, one.version, one.offered, one.loaded, one.named]),
      ];
  return [
    ...(rows.length > 0 ? [...table(header, rows), ""] : []),
    `Neither loaded nor named ${period}: ${plural(unused.count, "record")}.${showsUnused || unused.count === 0 ? "" : " --unused lists them."}`,
  ];
}

export function addUsage(program: Command): void {
  program
    .command("usage")
    .description("show how often each record and its versions were offered, loaded by the model, and named with $")
    .argument("[name]", "only this record", foldName)
    .option("--days <n>", "how far back to look", wholeNumber(1, USAGE_DAYS_KEPT), 30)
    .option("--limit <n>", "how many records to show", wholeNumber(1, LIMITS.pageRecords), 30)
    .option("--unused", "list the records that nobody loaded or named")
    .action(async (name: string | undefined, options: Options) => {
      await (await workspace()).team?.usage?.send();
      const report = await teamClient().usage({ name, days: options.days, limit: options.limit });
      print(options, report, () => describe(report, options.unused));
    });
}
