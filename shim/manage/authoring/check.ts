import type { CheckResult, Contender, PromptResult } from "../../../shared/api/checks.ts";
import { inBatches } from "../../../shared/batches.ts";
import { describeOutcome } from "../../../shared/checks/contenders.ts";
import { type OwnPrompt, passes, promptsOf, tryPrompts } from "../../../shared/checks/own-prompts.ts";
import { type Failure, failureOf } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { shelfOf } from "../../../shared/ranking/rank.ts";
import { entryIn } from "../../../shared/records/entry.ts";
import { likenessOf } from "../../../shared/selection/near-copies.ts";
import { withRetries } from "../batches.ts";
import type { ApiClient } from "../client.ts";
import { Filter } from "../publish/filter.ts";
import { contenderFrom, copiesWithin, overlapWarnings } from "../publish/overlaps.ts";
import { type PublishOptions, publishSurvey } from "../publish/publish.ts";
import { type Candidate, type Survey, surveyTree, type Warning, warningOf } from "../publish/survey.ts";
import { loadedByRules } from "./rules.ts";

export interface CheckOptions extends Pick<PublishOptions, "allowSecrets" | "includeIgnored" | "scope" | "onProgress"> {
  /** Gives nothing if there is no login. */
  connect(): ApiClient | undefined;
}

export interface CheckReport {
  records: { name: string; path: string }[];
  /** What a publish would refuse. */
  refused: Warning[];
  warnings: Warning[];
  /** These never fail a check. */
  notes: Warning[];
  /** `needsListing`: it passes only because the skill lists it, so a prompt like it in other words may not. */
  prompts: (PromptResult & { passes: boolean; needsListing: boolean })[];
  /** `error` says why the team's catalog was not tried, although there is a login. */
  team: { isTried: boolean; error?: Failure };
}

function readAgain(candidate: Candidate) {
  const read = entryIn(candidate.files());
  const { lines, traits } = read.entry;
  return {
    candidate,
    contender: contenderFrom(candidate.name, read),
    withoutExamples: contenderFrom(candidate.name, { ...read, entry: { ...read.entry, examples: [] } }),
    lines,
    rules: structuredClone(traits.rules),
  };
}

function tryAmong(contenders: Contender[], prompts: OwnPrompt[]): Promise<PromptResult[]> {
  const offered = contenders.filter(({ manualOnly }) => !manualOnly);
  return tryPrompts({ shelves: [shelfOf(offered)], describe: (one) => one }, prompts);
}

/** Each counts for its size, or for its share of the prompts that one request may have if that is more. */
function requestsFor(contenders: Contender[]): Contender[][] {
  const shareOf = (one: Contender) =>
    Math.max(
      promptsOf(one).length / LIMITS.promptsTried,
      (2 * Buffer.byteLength(JSON.stringify(one))) / LIMITS.jsonBytes,
    );
  return inBatches(contenders, LIMITS.publishRecords, shareOf, 1);
}

async function askTeam(client: ApiClient, { candidates }: Survey, contenders: Contender[], options: CheckOptions) {
  const { revision: base } = await client.head();
  const results: CheckResult[] = [];
  for (const records of requestsFor(contenders))
    results.push(await withRetries(() => client.check({ records, ownPrompts: true })));
  // Only the Worker knows what is revoked, taken or out of date, and it tells only those who may publish.
  const terms = { ...options, dryRun: true, allowSecrets: true, skipsOverlaps: true };
  const mayPublish = (await client.whoami()).role !== "reader";
  const plan = mayPublish && (await publishSurvey(client, { base }, { candidates, refused: [], warnings: [] }, terms));
  return { results, refused: plan ? plan.refused : [], warnings: plan ? plan.warnings : [] };
}

function failureMessage(result: PromptResult): string {
  const { name, prompt, isWanted } = result;
  return `For its ${isWanted ? "example" : "negative example"} "${prompt}", ${name} ${describeOutcome(result)}`;
}

const UNDESCRIBED =
  "Each example gets this skill only because it is listed, so other wordings will miss it; put their words in the description";

const listingNote = ({ prompt, isWanted, drawnBy }: PromptResult): string =>
  isWanted
    ? `Only its example brings it up for "${prompt}", so a rewording may miss it`
    : `Only its negative example keeps it from "${prompt}" (${drawnBy}), so a rewording may still get it`;

/** Runs every check of a publish on a record folder or a tree of them, and tries each skill's own prompts. */
export async function checkTree(tree: string, options: CheckOptions): Promise<CheckReport> {
  const filter = new Filter(options.scope);
  const survey = await surveyTree(tree, { ...options, filter });
  const { candidates } = survey;
  const records = new Map(candidates.map((candidate) => [candidate.name, readAgain(candidate)]));
  const contenders = Array.from(records.values(), ({ contender }) => contender);
  const own = contenders.filter(({ manualOnly }) => !manualOnly).flatMap(promptsOf);

  const team: CheckReport["team"] = { isTried: false };
  let answer: Awaited<ReturnType<typeof askTeam>> = { results: [], refused: [], warnings: [] };
  try {
    const client = options.connect();
    if (client) answer = await askTeam(client, survey, contenders, options);
    team.isTried = client !== undefined;
  } catch (error) {
    team.error = failureOf(error);
  }

  // A prompt must pass both in the folder and in the team's catalog, so that a login never hides a failure.
  const inTeam = answer.results.flatMap(({ prompts }) => prompts);
  const inFolder = await tryAmong(contenders, own);
  // An example is ranked, so it finds its own skill. A prompt in other words has only the rest of the skill to go by.
  const unlisted = await tryAmong(
    Array.from(records.values(), ({ withoutExamples }) => withoutExamples),
    own,
  );
  const prompts: CheckReport["prompts"] = [];
  for (const [at, local] of inFolder.entries()) {
    const remote = inTeam[at] ?? local;
    const selected = passes(remote) && !passes(local) ? local : remote;
    const result = (await loadedByRules(records.get(local.name)!.rules, local)) ?? selected;
    const needsListing = result.isWanted ? unlisted[at]!.offer === "none" : result.drawnBy !== undefined;
    prompts.push({ ...result, passes: passes(result), needsListing: passes(result) && needsListing });
  }
  const examples = Map.groupBy(
    prompts.filter(({ isWanted }) => isWanted),
    ({ name }) => name,
  );
  const undescribed = new Set([...examples.values()].filter((all) => all.every((one) => one.needsListing)).flat());
  function about({ name, isWanted }: PromptResult, message: string): Warning {
    const { candidate, lines } = records.get(name)!;
    const line = isWanted ? lines.examples : (lines.negative_examples ?? lines["negative-examples"]);
    const finding = {
      check: "example",
      file: candidate.entryFile,
      line: line ?? lines.metadata ?? 1,
      message,
    } as const;
    return warningOf(candidate.path)(finding);
  }

  // A record in another request is compared here, and not as it is live.
  const outside = answer.results.map(({ copies, thefts }) => ({
    copies: copies.filter(({ of }) => !records.has(of)),
    thefts: thefts.filter(({ from }) => !records.has(from)),
  }));
  const copies = await copiesWithin([...records.keys()], contenders.map(likenessOf));
  const keys = options.allowSecrets ? [] : candidates.flatMap(({ path, keys }) => keys.map(warningOf(path)));
  return {
    records: candidates.map(({ name, path }) => ({ name, path })),
    refused: [
      ...[...survey.refused, ...answer.refused].map(({ path, message }) => ({ path, message })),
      ...keys.map((key) => ({ ...key, message: `${key.message}. Take it out and rotate it, or give --allow-secrets` })),
    ],
    warnings: [
      ...survey.warnings.filter(({ isLeftOut }) => !isLeftOut),
      ...filter.unmatched(),
      ...answer.warnings,
      ...overlapWarnings(candidates, [...outside, { copies, thefts: [] }]),
      ...prompts.filter((one) => !one.passes).map((one) => about(one, failureMessage(one))),
      ...[...examples.values()].flatMap(([first]) => (undescribed.has(first!) ? about(first!, UNDESCRIBED) : [])),
    ],
    notes: [
      ...survey.warnings.filter(({ isLeftOut }) => isLeftOut),
      ...prompts.filter((one) => one.needsListing && !undescribed.has(one)).map((one) => about(one, listingNote(one))),
    ],
    prompts,
    team,
  };
}
