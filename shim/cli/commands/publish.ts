import type { Command } from "commander";
import { formatBytes } from "../../../shared/limits.ts";
import { foldName } from "../../../shared/records/names.ts";
import { oneLine, plural } from "../../../shared/text.ts";
import type { PublishReport } from "../../publishing/publish.ts";
import { JSON_FLAG, teamClient, updateCache } from "../context.ts";
import { EXIT, fail, type JsonOption, paint, print } from "../output.ts";

/** A longer list of what went well would bury what did not. */
const LINES_SHOWN = 20;

function describe(report: PublishReport, verbose: boolean): string[] {
  const some = (lines: string[], noun: string) =>
    verbose || lines.length <= LINES_SHOWN
      ? lines
      : [paint("dim", `${plural(lines.length, noun)}; --verbose lists them`)];
  const landed = (status: "new" | "changed") =>
    some(
      report[status].map(({ name, version }) => `${paint("green", status.padEnd(8))} ${name} v${version}`),
      `${status} record`,
    );
  const finding = (label: string) => (item: { path: string; message: string }) =>
    `${label}  ${oneLine(`${item.path}: ${item.message}`)}`;

  const counts = (["new", "changed", "unchanged", "refused"] as const).map((key) => `${report[key].length} ${key}`);
  const { snapshots, bytes } = report.uploaded;
  const upload =
    snapshots > 0 ? `Uploaded ${plural(snapshots, "snapshot")}, ${formatBytes(bytes)}.` : "Uploaded nothing.";
  return [
    ...landed("new"),
    ...landed("changed"),
    ...some(report.warnings.map(finding(paint("yellow", "warning"))), "warning"),
    ...report.refused.map(finding(paint("red", "refused"))),
    `${paint("bold", counts.join(", "))}. ${report.dryRun ? "This was a dry run: nothing was published." : upload}`,
  ];
}

export function addPublish(program: Command): void {
  program
    .command("publish")
    .summary("publish one record folder, or a tree of them")
    .description(
      "Publish every folder under <dir> that holds a SKILL.md, ROUTER.md or PROMPT.md, with all its files. " +
        "Unchanged records are not uploaded. If any is refused, the rest still land and the exit code is 1.",
    )
    .argument("<dir>", "a record's folder, or a tree of them")
    .option("--dry-run", "show what would happen, and change nothing")
    .option("--verbose", "list every record and warning")
    .option(...JSON_FLAG)
    .action(async (dir: string, options: JsonOption & { dryRun?: boolean; verbose?: boolean }) => {
      const client = teamClient();
      const [{ publishTree }, { progressBar }] = await Promise.all([
        import("../../publishing/publish.ts"),
        import("../progress.ts"),
      ]);
      const bar = progressBar();
      const report = await publishTree(client, dir, { dryRun: options.dryRun ?? false, onProgress: bar.show }).finally(
        bar.end,
      );
      if (!report.dryRun && !report.error) await updateCache();
      print(options, report, () => describe(report, options.verbose ?? false));
      if (report.refused.length > 0) process.exitCode = EXIT.failed;
      if (report.error) fail(report.error);
    });

  program
    .command("remove")
    .summary("take a record out of the team catalog (admin)")
    .description("Take a record out of the team catalog. Its history stays, and publishing it again brings it back.")
    .argument("<name>", "the record's name", foldName)
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption) => {
      const { revision } = await teamClient().remove(name);
      await updateCache();
      print(options, { name, revision }, () => `Removed ${name}.`);
    });
}
