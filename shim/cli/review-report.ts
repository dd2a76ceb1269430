import { isSerious } from "../../shared/api/checks.ts";
import {
  describeApproval,
  describeTerms,
  type FileChange,
  isStale,
  labelOf,
  type Review,
  type ReviewDetail,
} from "../../shared/api/reviews.ts";
import { describeOwnership } from "../../shared/api/teams.ts";
import { describeTrial, isRunning, tableOf } from "../../shared/api/trials.ts";
import { markedLine } from "../../shared/marks.ts";
import { paint, table } from "./output.ts";

const warning = (text: string): string => `${paint("yellow", "warning")}  ${markedLine(text)}`;

const findingsOf = ({ findingCounts }: Review): string => (findingCounts ?? []).map(labelOf).join(", ");

/** A side with no lines is numbered by the line before it, as in any unified diff. */
function rangeOf(start: number, lines: string[], sign: string): string {
  const count = lines.filter((line) => line[0] === " " || line[0] === sign).length;
  return `${sign}${count === 0 ? start - 1 : start}${count === 1 ? "" : `,${count}`}`;
}

const describeChange = ({ path, change, note, hunks }: FileChange): string[] => [
  "",
  paint("bold", markedLine(`${path} (${[change, note ?? []].flat().join(", ")})`)),
  ...hunks.flatMap(({ oldStart, newStart, lines }) => [
    paint("dim", `@@ ${rangeOf(oldStart, lines, "-")} ${rangeOf(newStart, lines, "+")} @@`),
    ...lines.map((line) => paint(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "reset", markedLine(line))),
  ]),
];

export function describeTrialOf({ trial, comparison }: Pick<ReviewDetail, "trial" | "comparison">): string[] {
  const lines = trial ? [markedLine(describeTrial(trial))] : [];
  if (!comparison) return lines;
  const { header, rows, caution } = tableOf(comparison);
  return [...lines, ...table(header, rows), ...(caution ? [warning(caution)] : [])];
}

/** A reviewer must see all that the model would, and the terminal must act on none of it. */
export function describeReview({ findings, changes, noDiff, ...review }: ReviewDetail): string[] {
  const { id, name, state, submittedBy, submittedAt, upstream, decidedBy, reason, replaces } = review;
  const verdict = `${state}${decidedBy ? ` by ${decidedBy}` : ""}${reason && `: ${reason}`}`;
  return [
    paint("bold", markedLine(`Review ${id}: ${name}, ${verdict}`)),
    markedLine(`Submitted by ${submittedBy} at ${submittedAt}${upstream ? `, from ${upstream}` : ""}.`),
    ...(describeTerms(review) ? [describeTerms(review)] : []),
    ...describeTrialOf(review),
    ...(replaces ? [`It takes the place of review ${replaces}.`] : []),
    ...(state === "pending" ? [markedLine(describeApproval(review))] : []),
    ...(isStale(review) ? ["The record has changed since. The diff is against what is live now."] : []),
    ...review.warnings.map(warning),
    ...findings.map((finding) => {
      const label = isSerious(finding) ? paint("red", "serious") : paint("yellow", "warning");
      return `${label}  ${markedLine(`${finding.file}:${finding.line}: ${finding.message}`)}`;
    }),
    ...(noDiff ? [noDiff] : []),
    ...changes.flatMap(describeChange),
  ];
}

export function describeQueue(reviews: Review[]): string[] {
  const rows = reviews.map((review) => {
    const { id, name, state, submittedBy, submittedAt, reason, replaces } = review;
    const notes = [
      reason,
      isStale(review) && "out of date",
      state === "pending" && replaces && `replaces ${replaces}`,
      isRunning(review.trial) && `on trial as v${review.trial.version}`,
      state === "pending" && review.reviewers && `for ${review.reviewers}`,
      review.owner && `to be ${describeOwnership(review)}`,
    ];
    return [id, name, state, submittedBy, submittedAt, findingsOf(review), notes.filter(Boolean).join(", ")];
  });
  return [
    ...table(["ID", "NAME", "STATE", "BY", "SUBMITTED", "FINDINGS", "NOTE"], rows),
    ...reviews.flatMap(({ id, warnings }) => warnings.map((text) => warning(`review ${id}: ${text}`))),
  ];
}

/** What is said of a submission before it is approved. */
export const previewApproval = (review: Review): string[] => [
  markedLine(`Review ${review.id} from ${review.submittedBy}. ${describeApproval(review)}`),
  ...(review.owner ? [`It asks to be ${describeOwnership(review)}.`] : []),
  ...(isStale(review) ? [warning("The record has changed since, and approving undoes that.")] : []),
  ...(findingsOf(review) ? [warning(`The checks found: ${findingsOf(review)}.`)] : []),
  ...review.warnings.map(warning),
];
