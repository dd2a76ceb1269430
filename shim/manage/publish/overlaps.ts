// How the records of a publish or a check stand to each other, and to the team's.
import type { CheckResult, Contender } from "../../../shared/api/checks.ts";
import { inBatches } from "../../../shared/batches.ts";
import { contenderOf, overlapFindings } from "../../../shared/checks/contenders.ts";
import { copiesAmong } from "../../../shared/checks/copies.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { entryIn } from "../../../shared/records/entry.ts";
import { type Likeness, likenessOf } from "../../../shared/selection/near-copies.ts";
import { withRetries } from "../batches.ts";
import type { ApiClient } from "../client.ts";
import { type Candidate, type Warning, warningOf } from "./survey.ts";

type Overlaps = Pick<CheckResult, "copies" | "thefts">;

/** To read a body's terms takes longer than all the rest of a comparison, so a large publish does that for only so many. */
const BODIES_COMPARED = 500;

/** A copy, since a slice of the file's text would keep all of it in memory. */
export const contenderFrom = (name: string, read: ReturnType<typeof entryIn>): Contender =>
  structuredClone(contenderOf(name, read));

export async function copiesWithin(names: string[], likenesses: Likeness[]): Promise<Overlaps["copies"]> {
  return (await copiesAmong(likenesses)).pairs.flatMap(([a, b]) => [
    { name: names[a]!, of: names[b]! },
    { name: names[b]!, of: names[a]! },
  ]);
}

export function overlapWarnings(candidates: Candidate[], results: Overlaps[]): Warning[] {
  const byName = <T extends { name: string }>(items: T[]) => Map.groupBy(items, ({ name }) => name);
  const copies = byName(results.flatMap((result) => result.copies));
  const thefts = byName(results.flatMap((result) => result.thefts));
  return candidates.flatMap(({ name, path, entryFile, descriptionLine }) => {
    const own = { copies: copies.get(name) ?? [], thefts: thefts.get(name) ?? [] };
    return overlapFindings(own, entryFile, descriptionLine).map(warningOf(path));
  });
}

function reread({ name, files }: Candidate, withBody: boolean): Contender[] {
  try {
    const { entry, ...read } = entryIn(files());
    return [contenderFrom(name, { ...read, entry: withBody ? entry : { ...entry, body: "" } })];
  } catch {
    // It has changed since the survey, and its upload will say so.
    return [];
  }
}

/** Only what is new or changed is compared, so that publishing a tree again costs no more than it takes to read it. */
export async function warnOfOverlaps(client: ApiClient, arriving: Candidate[]): Promise<Warning[]> {
  const [names, likenesses, results]: [string[], Likeness[], Overlaps[]] = [[], [], []];
  for (const batch of inBatches(arriving, LIMITS.publishRecords)) {
    const contenders = batch.flatMap((one, at) => reread(one, names.length + at < BODIES_COMPARED));
    names.push(...contenders.map(({ name }) => name));
    likenesses.push(...contenders.map(likenessOf));
    for (const records of inBatches(contenders, Infinity, (one) => Buffer.byteLength(JSON.stringify(one))))
      results.push(await withRetries(() => client.check({ records })));
  }
  return overlapWarnings(arriving, [...results, { copies: await copiesWithin(names, likenesses), thefts: [] }]);
}
