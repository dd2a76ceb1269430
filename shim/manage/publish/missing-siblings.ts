import pMap from "p-map";
import { maySibling } from "../../../shared/records/layout.ts";
import { PARALLEL_BATCHES, withRetries } from "../batches.ts";
import type { ApiClient } from "../client.ts";
import type { PublishReport } from "./publish.ts";
import { type Candidate, type Warning, warningOf } from "./survey.ts";

/** A warning for each use of a sibling that neither this publish nor the team has. `upstream` is a mirror's name. */
export async function missingSiblings(
  client: ApiClient,
  candidates: Candidate[],
  report: PublishReport,
  upstream?: string,
): Promise<Warning[]> {
  const landed = new Set([report.new, report.changed, report.unchanged, report.pending].flat().map(({ name }) => name));
  const uses = candidates
    .filter(({ name }) => landed.has(name))
    .flatMap(({ path, siblings = [] }) => [...siblings].map(([name, use]) => ({ name, ...warningOf(path)(use) })))
    .filter(({ name }) => !landed.has(name));
  async function check(name: string): Promise<void> {
    const live = await withRetries(() => client.record(name)).catch(() => undefined);
    if (live && maySibling({ upstream }, live)) landed.add(name);
  }
  await pMap(new Set(uses.map(({ name }) => name)), check, { concurrency: PARALLEL_BATCHES });
  return uses.flatMap(({ name, ...use }) =>
    landed.has(name) ? [] : { ...use, message: `${use.message} It is in the skill ${name}, which is not published` },
  );
}
