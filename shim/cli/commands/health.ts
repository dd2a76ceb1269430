import type { Command } from "commander";
import { gapsIn, HEALTH_KEYS, HEALTH_LISTS, type HealthList, type HealthReport } from "../../../shared/api/health.ts";
import { USAGE_DAYS_KEPT } from "../../../shared/api/usage.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { markedProse } from "../../../shared/marks.ts";
import { plural } from "../../../shared/text.ts";
import { parseName, teamClient, wholeNumber } from "../context.ts";
import { type JsonOption, paint, print } from "../output.ts";

type Options = JsonOption & { owner?: string; days: number; limit: number };

async function linesOf(report: HealthReport): Promise<Record<HealthList, string[]>> {
  const { describeOutcome } = await import("../../../shared/checks/contenders.ts");
  const { copies, rivals, failing, seldomRead, dead } = report;
  return {
    copies: copies.items.map(
      ({ size, records }) =>
        records.map(({ name, used }) => `${name} (used ${used})`).join(", ") +
        (size > records.length ? ` and ${size - records.length} more` : ""),
    ),
    rivals: rivals.items.flatMap(({ taken }) =>
      taken.map(({ name, from, prompt, why }) => `${name} takes "${prompt}" from ${from} (${why})`),
    ),
    failing: failing.items.flatMap(({ name, prompts }) =>
      prompts.map((result) => `For "${result.prompt}", ${name} ${describeOutcome(result)}`),
    ),
    seldomRead: seldomRead.items.map(({ name, offered, loaded }) => `${name}: offered ${offered}, read ${loaded}`),
    dead: dead.items.map(({ name, owner }) => (owner ? `${name}, of ${owner}` : name)),
  };
}

export function addHealth(program: Command): void {
  program
    .command("health")
    .description("find near copies, skills that take or fail prompts, and those that are seldom read or dead")
    .option("--owner <team>", "only what concerns this team's records", parseName)
    .option("--days <n>", "how far back to look for use", wholeNumber(1, USAGE_DAYS_KEPT), 30)
    .option("--limit <n>", "how many to show of each kind", wholeNumber(1, LIMITS.pageRecords), 10)
    .action(async (options: Options) => {
      const { owner, days, limit } = options;
      const client = teamClient();
      const report = await client.health({ owner, days, limit });
      const lines = await linesOf(report);
      const section = (list: HealthList) => {
        const [{ title, advice }, { count, items }] = [HEALTH_LISTS[list], report[list]];
        const heading = paint("bold", `${title}: ${count}`);
        if (count === 0) return heading;
        const more = count > items.length ? [`and ${count - items.length} more; --limit shows them`] : [];
        return [
          heading,
          ...[...lines[list], ...more].map((line) => `  ${markedProse(line)}`),
          paint("dim", `  ${advice}`),
        ];
      };
      const query = new URLSearchParams({ ...(owner && { owner }), days: String(days) });
      print(options, report, () => [
        ...HEALTH_KEYS.flatMap(section),
        "",
        ...gapsIn(report),
        `Of ${plural(report.records, "record")}. Act on them at ${client.login.url}/console/health?${query}`,
      ]);
    });
}
