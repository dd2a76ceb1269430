import type { Command } from "commander";
import { plural } from "../../../shared/text.ts";
import type { BackupSummary } from "../../manage/backup/backup.ts";
import { teamClient, updateCache } from "../context.ts";
import { EXIT, type JsonOption, print, warn } from "../output.ts";
import { withProgress } from "../progress.ts";

const describe = ({ records, versions, snapshots, transferred }: BackupSummary): string =>
  `${plural(records, "record")}, ${plural(versions, "version")} and ${plural(snapshots, "snapshot")} (${transferred} transferred)`;

export function addBackup(program: Command): void {
  program
    .command("backup")
    .summary("save the whole catalog, history included, in a folder (admin)")
    .description("Save the whole catalog in a folder. Run on the same folder again, it fetches only new snapshots.")
    .argument("<dir>", "a new folder, or an earlier backup")
    .action(async (dir: string, options: JsonOption) => {
      const { backUp } = await import("../../manage/backup/backup.ts");
      const summary = await withProgress((show) => backUp(teamClient(), dir, show));
      print(options, summary, () => `Saved ${describe(summary)} in ${dir}.`);
      for (const problem of summary.problems) warn(problem);
      if (summary.problems.length > 0) process.exitCode = EXIT.failed;
    });

  program
    .command("restore")
    .summary("load a backup into this deployment (admin)")
    .description("Load a backup. The catalog changes in one step at the end, or not at all.")
    .argument("<dir>", "what `sluice backup` wrote, or an earlier manifest in that folder")
    .option("--replace", "go on even if the catalog is not empty; its records, history and Views are lost")
    .action(async (dir: string, options: JsonOption & { replace?: boolean }) => {
      const { restore } = await import("../../manage/backup/backup.ts");
      const summary = await withProgress((show) => restore(teamClient(), dir, options.replace ?? false, show));
      await updateCache();
      print(options, summary, () => `Restored ${describe(summary)}.`);
      for (const problem of summary.problems) warn(problem);
    });
}
