// The part of Health that depends only on the catalog. It is read in slices, and other requests run between them.
import type { PromptResult } from "../../../shared/api/checks.ts";
import { inBatches } from "../../../shared/batches.ts";
import { copiesAmong } from "../../../shared/checks/copies.ts";
import { passes, tryPrompts } from "../../../shared/checks/own-prompts.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { type Likeness, likenessOf } from "../../../shared/selection/near-copies.ts";
import { forgetProfiles } from "../../../shared/selection/profile.ts";
import { type Checks, pause } from "../checks.ts";
import type { Database } from "../database.ts";
import type { Stored } from "./kept.ts";

const RECORDS_BETWEEN_PAUSES = 100;
/** Prompts times records. Past 10,000 records fewer prompts are tried, which keeps a request within its CPU time. */
const MOST_SEARCHED = 20_000_000;

export interface Surveyed {
  id: number;
  name: string;
  version: number;
  revision: number;
  owner: string | null;
  /** When it was first published, or came back after a removal, in days since 1970. */
  since: number;
  /** How many it lists. None count if it is never offered. */
  examples: number;
}

export interface Survey {
  records: Surveyed[];
  copies: Surveyed[][];
}

const SLICE = `
  SELECT records.id, name, version, revision, owner, description, signature,
    iif(kind = 'prompt' OR manual_only, 0, coalesce(json_array_length(examples), 0)) AS examples,
    (SELECT unixepoch(coalesce(max(iif(follows_removal, published_at, NULL)), min(published_at))) / 86400
     FROM main.versions WHERE main.versions.name = records.name) AS since
  FROM records CROSS JOIN snapshots ON snapshots.id = snapshot LEFT JOIN main.ownerships USING (name)
  WHERE records.id > ? ORDER BY records.id LIMIT ${RECORDS_BETWEEN_PAUSES}`;

export async function surveyCatalog(db: Database, stored: Stored): Promise<Survey> {
  const [records, likenesses]: [Surveyed[], Likeness[]] = [[], []];
  for (let after: number | undefined = 0; after !== undefined; await pause()) {
    const rows: (Surveyed & { description: string; signature: string })[] = db.all(SLICE, after);
    for (const row of rows) {
      const { id, name, version, revision, owner, since, examples } = row;
      records.push({ id, name, version, revision, owner, since, examples });
      if (!stored.ids) likenesses.push(likenessOf(row));
    }
    after = rows.at(-1)?.id;
  }
  if (stored.ids) {
    const byId = new Map(records.map((record) => [record.id, record]));
    return { records, copies: stored.ids.map((group) => group.flatMap((id) => byId.get(id) ?? [])) };
  }
  const { groups } = await copiesAmong(likenesses, pause);
  const copies = groups.map((group) => group.map((at) => records[at]!));
  stored.save(copies.map((group) => group.map(({ id }) => id)));
  return { records, copies };
}

/** Each prompt is a search of the whole catalog, so only so many are tried: a team's first, and the latest first. */
export function skillsToTry({ records }: Survey, owner?: string): Surveyed[] {
  const inOrder = records
    .filter(({ examples }) => examples > 0)
    .sort((a, b) => Number(b.owner === owner) - Number(a.owner === owner) || b.revision - a.revision);
  const most = Math.min(LIMITS.promptsTried, MOST_SEARCHED / records.length);
  return inBatches(inOrder, Infinity, ({ examples }) => examples, most)[0] ?? [];
}

/** The examples that fail. Negative ones are not tried, since the selector rules those out by their words. */
export async function failuresOf(checks: Checks, skills: Surveyed[], stored: Stored): Promise<PromptResult[]> {
  const known = stored.ids && new Set(stored.ids.flat());
  const suspects = skills.filter(({ id }) => known?.has(id) ?? true);
  const prompts = checks.examplesOf(suspects.map(({ id }) => id));
  if (prompts.length === 0) return [];
  const results = await tryPrompts(await checks.pool(), prompts, pause);
  forgetProfiles();
  const failures = results.filter((one) => !passes(one));
  const failing = new Set(failures.map(({ name }) => name));
  if (!known) stored.save([skills.filter(({ name }) => failing.has(name)).map(({ id }) => id)]);
  return failures.map((one) => ({ ...one, ahead: one.ahead.slice(0, 1) }));
}
