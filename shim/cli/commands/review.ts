import { type Command, Option } from "commander";
import {
  isStale,
  REVIEW_STATES,
  type Review,
  type ReviewsQuery,
  type VerdictResult,
  whySingly,
} from "../../../shared/api/reviews.ts";
import { inBatches } from "../../../shared/batches.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { markedLine } from "../../../shared/marks.ts";
import { foldName } from "../../../shared/records/names.ts";
import { attempt } from "../../lib/leftovers.ts";
import { ShownReviews } from "../../manage/shown-reviews.ts";
import { findLogin } from "../../settings/login.ts";
import { homeOf } from "../../settings/places.ts";
import { invocation, teamClient, updateCache } from "../context.ts";
import { confirm, EXIT, type JsonOption, paint, print, warn } from "../output.ts";
import { describeQueue, describeReview, previewApproval } from "../review-report.ts";

type Verdict = "approve" | "reject";
type Options = JsonOption & { all?: boolean; reason?: string; force?: boolean; yes?: boolean };
type Outcome = VerdictResult["reviews"][number];

/** The Worker may have to unpack each submission of a request, to check it. */
const REVIEWS_AT_ONCE = 200;

const shownReviews = () => new ShownReviews(homeOf(invocation), findLogin(invocation)!.url);

/** A home folder that cannot be written does not keep anyone from reading. */
function remember(note: (shown: ShownReviews) => void): void {
  const [problem] = attempt(() => note(shownReviews()));
  if (problem) warn(`What was shown cannot be remembered, so decide by id: ${problem}`);
}

export async function allReviews(query: Partial<ReviewsQuery>): Promise<Review[]> {
  const all: Review[] = [];
  for (let more = true; more; ) {
    const page = await teamClient().reviews({ ...query, before: all.at(-1)?.id, limit: REVIEWS_AT_ONCE });
    all.push(...page.reviews);
    more = page.more;
  }
  return all.reverse();
}

const isId = (word: string): boolean => /^\d+$/.test(word);

/** Of several that wait under a name, `isMeant` may tell one. */
export async function reviewFor(word: string, isMeant?: (review: Review) => boolean): Promise<Review> {
  if (isId(word)) {
    const [review] = (await teamClient().reviews({ state: "all", before: Number(word) + 1, limit: 1 })).reviews;
    if (review?.id === Number(word)) return review;
    throw new SluiceError("not_found", `There is no review ${word}. See \`sluice review list\`.`);
  }
  const waiting = await allReviews({ name: foldName(word) });
  const meant = isMeant && waiting.length > 1 ? waiting.filter(isMeant) : waiting;
  if (meant.length === 1) return meant[0]!;
  const ids = waiting.map(({ id }) => id).join(", ");
  throw ids
    ? new SluiceError("conflict", `Several submissions of ${word} are waiting. Give one's id: ${ids}.`)
    : new SluiceError("not_found", `No submission of ${word} is waiting. See \`sluice review list\`.`);
}

/** The submissions that the words stand for, apart from those that may not be what their reader saw. */
async function choose(words: string[], { all, force }: Options) {
  const found = all ? await allReviews({}) : await Promise.all(words.map((word) => reviewFor(word)));
  const shown = shownReviews();
  const chosen: Review[] = [];
  const refused: Outcome[] = [];
  for (const review of new Map(found.map((one) => [one.id, one])).values()) {
    const { id, name } = review;
    const isById = words.some((word) => isId(word) && Number(word) === id);
    const doubt =
      (isById ? undefined : shown.doubt(review, all ? "all" : "name")) ??
      (force && shown.isOutdated(review) ? "was shown against another version than is live now" : undefined);
    const message = `This submission of ${name} ${doubt}. Read it with \`sluice review show ${id}\`.`;
    if (doubt) refused.push({ id, name, error: { code: "conflict", message } });
    else chosen.push(review);
  }
  return { chosen, refused, bulk: Boolean(all) || chosen.length + refused.length > 1 };
}

const describeOutcome = ({ id, name, version, error }: Outcome): string =>
  error
    ? `${paint("red", "refused")}  review ${id}: ${markedLine(error.message)}`
    : version
      ? `Approved review ${id}. Version ${version} of ${name} is live.`
      : `Rejected review ${id} of ${name}.`;

export const deciding = (verdict: Verdict) => async (words: string[], options: Options, command: Command) => {
  if (words.length > 0 === Boolean(options.all)) command.error("error: give ids or names, or else --all");
  const { reason, force } = options;
  const { chosen, refused, bulk } = await choose(words, options);
  // The Worker refuses the others, and says why.
  const approvable = chosen.filter(
    (one) => one.canDecide !== false && one.nextVersion && (force || !isStale(one)) && !(bulk && whySingly(one)),
  );
  const preview = verdict === "approve" ? approvable.flatMap(previewApproval) : [];
  if (preview.length > 0 && !(await confirm(preview.join("\n"), options))) {
    process.exitCode = EXIT.failed;
    return print(options, [], () => "Nothing was approved.");
  }

  const outcomes = [...refused];
  for (const batch of inBatches(chosen, REVIEWS_AT_ONCE)) {
    const ids = batch.map(({ id }) => id);
    const { reviews } = await teamClient().decide({ ids, verdict, reason, force, bulk });
    outcomes.push(...reviews);
    remember((shown) => shown.forget(batch.filter((_, at) => !reviews[at]!.error)));
  }
  await updateCache();
  outcomes.sort((a, b) => a.id - b.id);
  print(options, outcomes, () => (outcomes.length > 0 ? outcomes.map(describeOutcome) : "Nothing is waiting."));
  if (outcomes.some(({ error }) => error)) process.exitCode = EXIT.failed;
};

export function addReview(program: Command): void {
  const review = program.command("review").description("see, approve or reject what contributors have published");

  review
    .command("list", { isDefault: true })
    .description("list your submissions, and those that you decide")
    .addOption(new Option("--state <state>", "which ones").choices([...REVIEW_STATES, "all"]).default("pending"))
    .action(async (options: JsonOption & Pick<ReviewsQuery, "state">) => {
      const reviews = await allReviews({ state: options.state });
      print(options, reviews, () => (reviews.length > 0 ? describeQueue(reviews) : "There are no such submissions."));
      if (options.state !== "pending" && options.state !== "all") return;
      remember((shown) => shown.noteQueue(reviews.filter(({ state }) => state === "pending")));
    });

  review
    .command("show")
    .description("show a submission's diff, and what the checks find")
    .argument("<review>", "its id, or the record's name")
    .action(async (word: string, options: JsonOption) => {
      const detail = await teamClient().review((await reviewFor(word)).id);
      print(options, detail, describeReview);
      remember((shown) => shown.noteOne(detail));
    });

  const verdictCommand = (verdict: Verdict, description: string) =>
    review
      .command(verdict)
      .description(description)
      .argument("[reviews...]", "ids, or records' names")
      .option("--all", "all that are waiting, or after `list` or `show`, those that were shown")
      .option("--reason <text>", "a note for the contributor and the audit log")
      .action(deciding(verdict));
  verdictCommand("approve", "make submissions live (maintainer)")
    .option("--force", "even if the record has changed since")
    .option("--yes", "do not ask after the preview");
  verdictCommand("reject", "turn submissions down (maintainer)");

  review
    .command("withdraw")
    .description("take back a submission that is waiting")
    .argument("<review>", "its id, or the record's name")
    .action(async (word: string, options: JsonOption) => {
      const withdrawn = await teamClient().withdraw((await reviewFor(word)).id);
      if (withdrawn.trial) await updateCache();
      print(options, withdrawn, ({ id, name }) => `Withdrew review ${id} of ${name}.`);
    });
}
