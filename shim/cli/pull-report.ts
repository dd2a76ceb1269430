import { markedLine } from "../../shared/marks.ts";
import type { PullOutcome } from "../manage/pull/apply.ts";
import type { PullReport } from "../manage/pull/pull.ts";
import { paint } from "./output.ts";

/** In the order shown, so that what needs attention comes last. */
const COLOURS = {
  unchanged: "dim",
  added: "green",
  updated: "green",
  restored: "green",
  removed: "yellow",
  refused: "red",
} as const;
const STATUSES = Object.keys(COLOURS) as PullOutcome["status"][];

export const hasFailed = ({ skills, problems }: PullReport): boolean =>
  problems.length > 0 || skills.some(({ status }) => status === "refused");

function describeOutcome({ name, status, version, from, reason, edits }: PullOutcome): string {
  const versions = status === "refused" ? "" : from ? ` v${from} to v${version}` : ` v${version}`;
  const why = [reason, status !== "refused" && edits && `Its local edits go (${edits.join(", ")}).`]
    .filter(Boolean)
    .join(" ");
  return `${paint(COLOURS[status], status.padEnd(9))} ${name}${versions}${why && `: ${markedLine(why)}`}`;
}

export function describePull({ folder, lockfile, lockfileChanged, dryRun, skills, problems }: PullReport): string[] {
  const groups = STATUSES.map((status) => skills.filter((skill) => skill.status === status));
  const counts = groups.flatMap((group) => (group[0] ? `${group.length} ${group[0].status}` : []));
  return [
    ...groups
      .flat()
      .filter(({ status, reason }) => status !== "unchanged" || reason)
      .map(describeOutcome),
    ...problems.map((problem) => `${paint("red", "problem  ")} ${markedLine(problem)}`),
    `${paint("bold", counts.join(", ") || "No skills")} in ${folder}.`,
    ...(dryRun ? ["This was a dry run: nothing was written."] : lockfileChanged ? [`Wrote ${lockfile}.`] : []),
  ];
}
