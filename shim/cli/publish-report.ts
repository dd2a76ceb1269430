import { describeScope } from "../../shared/api/subscriptions.ts";
import { describeOwnership } from "../../shared/api/teams.ts";
import { describeTrial } from "../../shared/api/trials.ts";
import { formatBytes } from "../../shared/limits.ts";
import { markedLine, markedProse } from "../../shared/marks.ts";
import { describePlace } from "../../shared/records/places.ts";
import { plural } from "../../shared/text.ts";
import type { MirrorReport } from "../manage/mirror/mirror.ts";
import type { PublishReport } from "../manage/publish/publish.ts";
import type { Warning } from "../manage/publish/survey.ts";
import { paint } from "./output.ts";

/** A longer list of what went well would bury what did not. */
const LINES_SHOWN = 20;

const NOUNS = {
  secret: "key",
  password: "password",
  invisible: "invisible-character",
  hidden: "hidden-text",
  unshown: "unreadable-file",
  link: "broken-link",
  placeholder: "placeholder",
  unusable: "unusable-file",
  spec: "specification",
  theft: "prompt-theft",
  copy: "near-copy",
  example: "own-prompt",
};

export const some = (lines: string[], noun: string, verbose: boolean): string[] =>
  verbose || lines.length <= LINES_SHOWN
    ? lines
    : [paint("dim", `${plural(lines.length, noun)}; --verbose lists them`)];

export const describeFinding =
  (label: string) =>
  ({ path, line, message }: Warning): string =>
    `${label}  ${markedLine(path)}${line ? `:${line}` : ""}: ${markedProse(message)}`;

/** Each kind is cut apart from the others, so that many of a mild one cannot hide a grave one. */
export const describeWarnings = (warnings: Warning[], verbose: boolean): string[] =>
  [...Map.groupBy(warnings, ({ check }) => check)].flatMap(([check, list]) =>
    some(list.map(describeFinding(paint("yellow", "warning"))), check ? `${NOUNS[check]} warning` : "warning", verbose),
  );

export function describeReport(report: PublishReport & Partial<MirrorReport>, verbose: boolean): string[] {
  const landed = (status: "new" | "changed") =>
    some(
      report[status].map(
        ({ name, version, ownName, ownership }) =>
          `${paint("green", status.padEnd(8))} ${name} v${version}${ownership ? `, ${describeOwnership(ownership)}` : ""}${ownName ? ` (another record is named ${ownName} too)` : ""}`,
      ),
      `${status} record`,
      verbose,
    );
  const { omitted = [], others = [] } = Object.groupBy(report.warnings, ({ isLeftOut }) =>
    isLeftOut ? "omitted" : "others",
  );
  const waiting = report.pending.map(
    ({ name, review, reviewers, trial }) =>
      `${paint("cyan", "pending ")} ${name}${review ? ` is review ${review}` : ""}, for ${reviewers ?? "an admin, since no team owns it"}${trial ? `. ${markedLine(describeTrial(trial))}` : ""}`,
  );

  // Never cut: each may be somebody's skill, overwritten by a namesake.
  const replacements = [...report.changed, ...report.pending].flatMap(({ name, path, replaces }) => {
    if (!replaces) return [];
    const { version, publishedBy } = replaces;
    const message =
      `It replaces a record of another origin: version ${version} of ${name}, which ${publishedBy} published from ${describePlace(replaces)}. ` +
      `If they are different skills, rename yours${report.dryRun || report.pending.length > 0 ? "" : `, and run \`sluice rollback ${name}\``}.`;
    return describeFinding(paint("yellow", "warning"))({ path, message });
  });

  const { gone = [], removed = [] } = report;
  const counts = (["new", "changed", "unchanged", "refused"] as const).map((key) => `${report[key].length} ${key}`);
  if (waiting.length > 0) counts.splice(2, 0, `${waiting.length} waiting for approval`);
  const { snapshots, bytes } = report.uploaded;
  const upload =
    snapshots > 0 ? `Uploaded ${plural(snapshots, "snapshot")}, ${formatBytes(bytes)}.` : "Uploaded nothing.";
  const scope = describeScope(report.scope);
  return [
    ...(scope ? [paint("dim", `The mirror's options: ${markedLine(scope)}`)] : []),
    ...landed("new"),
    ...landed("changed"),
    ...some(
      report.unchanged.flatMap(({ name, ownership }) =>
        ownership ? `${paint("green", "now     ")} ${name} is ${describeOwnership(ownership)}` : [],
      ),
      "ownership change",
      verbose,
    ),
    ...gone.map((name) =>
      removed.includes(name)
        ? `${paint("red", "removed ")} ${name}`
        : `${paint("yellow", "gone    ")} ${name} is no longer upstream; --prune removes it`,
    ),
    ...some(
      (report.shared ?? []).map((path) => paint("dim", `shared   ${markedLine(path)}`)),
      "shared file",
      verbose,
    ),
    ...some(waiting, "pending record", verbose),
    ...some(omitted.map(describeFinding(paint("yellow", "warning"))), "left-out record", verbose),
    ...describeWarnings(others, verbose),
    ...replacements,
    ...report.refused.map(describeFinding(paint("red", "refused"))),
    `${paint("bold", counts.join(", "))}. ${report.dryRun ? "This was a dry run: nothing was published." : upload}`,
  ];
}
