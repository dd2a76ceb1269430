import { type Command, Option } from "commander";
import {
  type FileChange,
  isStale,
  REVIEW_STATES,
  type Review,
  type ReviewDetail,
  type ReviewsQuery,
} from "../../../shared/api/reviews.ts";
import { codePointOf, INVISIBLE, isSpelling } from "../../../shared/checks/invisible.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { foldName } from "../../../shared/records/names.ts";
import { oneLine } from "../../../shared/text.ts";
import { inBatches } from "../../admin/batches.ts";
import { JSON_FLAG, teamClient, updateCache } from "../context.ts";
import { EXIT, type JsonOption, paint, print, table } from "../output.ts";

async function allReviews(query: Partial<ReviewsQuery>): Promise<Review[]> {
  const all: Review[] = [];
  for (let more = true; more; ) {
    const page = await teamClient().reviews({ ...query, before: all.at(-1)?.id, limit: LIMITS.pageRecords });
    all.push(...page.reviews);
    more = page.more;
  }
  return all.reverse();
}

async function idOf(word: string): Promise<number> {
  if (/^\d+$/.test(word)) return Number(word);
  const ids = (await allReviews({ name: foldName(word) })).map(({ id }) => id);
  if (ids.length === 1) return ids[0]!;
  throw ids.length > 1
    ? new SluiceError("conflict", `Several submissions of ${word} are waiting. Give one's id: ${ids.join(", ")}.`)
    : new SluiceError("not_found", `No submission of ${word} is waiting. See \`sluice review list\`.`);
}

const spelledOut = (run: string): string => [...run].map((char) => `<${codePointOf(char)}>`).join("");

/** A reviewer must see all that the model would, and the terminal must act on none of it. */
const revealed = (text: string): string =>
  text
    .replace(INVISIBLE, (run, at: number) => (isSpelling(text, run, at) ? run : spelledOut(run)))
    .replace(/[^\P{Cc}\t]/gu, spelledOut);

const describeChange = ({ path, change, note, hunks }: FileChange): string[] => [
  "",
  paint("bold", `${revealed(path)} (${[change, note ?? []].flat().join(", ")})`),
  ...hunks.flatMap(({ oldStart, newStart, lines }) => [
    paint("dim", `@@ -${oldStart} +${newStart} @@`),
    ...lines.map((line) => paint(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "reset", revealed(line))),
  ]),
];

function describe({ findings, changes, ...review }: ReviewDetail): string[] {
  const { id, name, state, submittedBy, submittedAt, upstream, decidedBy, reason } = review;
  return [
    paint(
      "bold",
      `Review ${id}: ${name}, ${state}${decidedBy ? ` by ${decidedBy}` : ""}${reason && `: ${oneLine(reason)}`}`,
    ),
    `Submitted by ${submittedBy} at ${submittedAt}${upstream ? `, from ${oneLine(upstream)}` : ""}.`,
    ...(isStale(review) ? ["The record has changed since. The diff is against what is live now."] : []),
    ...findings.map(
      ({ file, line, message }) => `${paint("yellow", "warning")}  ${revealed(`${file}:${line}: ${message}`)}`,
    ),
    ...changes.flatMap(describeChange),
  ];
}

type Options = JsonOption & { all?: boolean; reason?: string; force?: boolean };

const deciding = (verdict: "approve" | "reject") => async (words: string[], options: Options, command: Command) => {
  if (words.length > 0 === Boolean(options.all)) command.error("error: give ids or names, or else --all");
  const ids = options.all ? (await allReviews({})).map(({ id }) => id) : await Promise.all(words.map(idOf));
  const outcomes = [];
  for (const batch of inBatches(ids, LIMITS.publishRecords)) {
    outcomes.push(
      ...(await teamClient().decide({ ids: batch, verdict, reason: options.reason, force: options.force })).reviews,
    );
  }
  await updateCache();
  const lines = outcomes.map(({ id, name, version, error }) =>
    error
      ? `${paint("red", "refused")}  review ${id}: ${error.message}`
      : version
        ? `Approved review ${id}. Version ${version} of ${name} is live.`
        : `Rejected review ${id} of ${name}.`,
  );
  print(options, outcomes, () => (lines.length > 0 ? lines : "Nothing is waiting."));
  if (outcomes.some(({ error }) => error)) process.exitCode = EXIT.failed;
};

export function addReview(program: Command): void {
  const review = program.command("review").description("see, approve or reject what contributors have published");

  review
    .command("list", { isDefault: true })
    .description("list submissions; a contributor sees their own")
    .addOption(new Option("--state <state>", "which ones").choices([...REVIEW_STATES, "all"]).default("pending"))
    .option(...JSON_FLAG)
    .action(async (options: JsonOption & Pick<ReviewsQuery, "state">) => {
      const reviews = await allReviews({ state: options.state });
      const rows = reviews.map((one) => [one.id, one.name, one.state, one.submittedBy, one.submittedAt, one.reason]);
      print(options, reviews, () =>
        rows.length > 0
          ? table(["ID", "NAME", "STATE", "BY", "SUBMITTED", "REASON"], rows)
          : "There are no such submissions.",
      );
    });

  review
    .command("show")
    .description("show a submission's diff, and what the checks find")
    .argument("<review>", "its id, or the record's name")
    .option(...JSON_FLAG)
    .action(async (word: string, options: JsonOption) =>
      print(options, await teamClient().review(await idOf(word)), describe),
    );

  const verdictCommand = (verdict: "approve" | "reject", description: string) =>
    review
      .command(verdict)
      .description(description)
      .argument("[reviews...]", "ids, or records' names; only an id is sure to be the one that you read")
      .option("--all", "every one that is waiting")
      .option("--reason <text>", "a note for the contributor and the audit log")
      .option(...JSON_FLAG)
      .action(deciding(verdict));
  verdictCommand("approve", "make submissions live (admin)").option("--force", "even if the record has changed since");
  verdictCommand("reject", "turn submissions down (admin)");
}
