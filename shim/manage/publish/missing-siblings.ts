import pMap from "p-map";
import type { TeamRecord } from "../../../shared/api/records.ts";
import type { Ownership } from "../../../shared/api/teams.ts";
import { maySibling } from "../../../shared/records/layout.ts";
import { PARALLEL_BATCHES, withRetries } from "../batches.ts";
import type { ApiClient } from "../client.ts";
import type { PublishReport } from "./publish.ts";
import { type Candidate, type Warning, warningOf } from "./survey.ts";

/**
 * A warning for each use of a sibling that neither this publish nor the team has, or that is private.
 * `asked` is the publish's owner and privacy, and `upstream` a mirror's name.
 */
export async function missingSiblings(
  client: ApiClient,
  candidates: Candidate[],
  report: PublishReport,
  { upstream, ...asked }: Ownership & { upstream?: string },
): Promise<Warning[]> {
  const landed = new Set([report.new, report.changed, report.unchanged, report.pending].flat().map(({ name }) => name));
  const fresh = new Set(report.new.map(({ name }) => name));
  /** Whether this publish gives a sibling the privacy that it gives its users, so that it need not be looked up. */
  const isAlike = (name: string) => fresh.has(name) || (landed.has(name) && (upstream || asked.private !== undefined));
  const uses = candidates
    .filter(({ name }) => landed.has(name))
    .flatMap(({ name: user, path, siblings = [] }) =>
      [...siblings].map(([name, use]) => ({ user, name, warning: warningOf(path)(use) })),
    )
    .filter(({ name }) => !isAlike(name));
  const live = new Map<string, TeamRecord | undefined>();
  async function fetchAll(names: string[]): Promise<void> {
    const fetch = async (name: string) =>
      live.set(name, await withRetries(() => client.record(name)).catch(() => undefined));
    await pMap(new Set(names.filter((name) => !live.has(name))), fetch, { concurrency: PARALLEL_BATCHES });
  }
  await fetchAll(uses.map(({ name }) => name));
  await fetchAll(uses.flatMap(({ user, name }) => (live.get(name)?.private ? user : [])));

  /** What a record is once this publish is live. */
  function after(name: string) {
    const held = live.get(name);
    if (!landed.has(name)) return held;
    return { upstream, owner: asked.owner ?? held?.owner, private: asked.private ?? held?.private };
  }
  return uses.flatMap(({ user, name, warning }) => {
    const sibling = after(name);
    if (sibling && maySibling(after(user), sibling)) return [];
    const why = sibling?.private ? `is private to ${sibling.owner}, so ${user} comes without it` : "is not published";
    return { ...warning, message: `${warning.message} It is in the skill ${name}, which ${why}` };
  });
}
