import { formatBytes } from "../../shared/limits.ts";
import { oneLine, plural } from "../../shared/text.ts";
import type { MirrorReport } from "../publishing/mirror/mirror.ts";
import type { PublishReport } from "../publishing/publish.ts";
import { paint } from "./output.ts";

/** A longer list of what went well would bury what did not. */
const LINES_SHOWN = 20;

export function describeReport(report: PublishReport & Partial<MirrorReport>, verbose: boolean): string[] {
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

  const { gone = [], removed = [] } = report;
  const counts = (["new", "changed", "unchanged", "refused"] as const).map((key) => `${report[key].length} ${key}`);
  const { snapshots, bytes } = report.uploaded;
  const upload =
    snapshots > 0 ? `Uploaded ${plural(snapshots, "snapshot")}, ${formatBytes(bytes)}.` : "Uploaded nothing.";
  return [
    ...landed("new"),
    ...landed("changed"),
    ...gone.map((name) =>
      removed.includes(name)
        ? `${paint("red", "removed ")} ${name}`
        : `${paint("yellow", "gone    ")} ${name} is no longer upstream; --prune removes it`,
    ),
    ...some(report.warnings.map(finding(paint("yellow", "warning"))), "warning"),
    ...report.refused.map(finding(paint("red", "refused"))),
    `${paint("bold", counts.join(", "))}. ${report.dryRun ? "This was a dry run: nothing was published." : upload}`,
  ];
}
