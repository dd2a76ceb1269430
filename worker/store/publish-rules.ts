import type { Problem } from "../../shared/api/errors.ts";
import type { Outcome, PublishRequest, Replaced } from "../../shared/api/publishing.ts";
import type { StoredOrigin } from "../../shared/api/subscriptions.ts";
import type { Ownership } from "../../shared/api/teams.ts";
import { describeKeys } from "../../shared/checks/keys.ts";
import { plainAddress } from "../../shared/records/places.ts";
import { describeRevocation } from "../../shared/records/revocation.ts";
import type { History } from "./history.ts";
import type { Precedent } from "./precedents.ts";

/** What a name points at, or last did. */
export interface Current {
  version: number;
  snapshot: string | null;
  revision: number;
  publishedBy: string;
  upstream: string | null;
  restores: number | null;
  /** These two are of the version that brought its content, which a rollback does not. */
  origin: string | null;
  author: string;
}

export interface Stored {
  declared: string | null;
  secrets: string | null;
}

const problem = (code: Problem["code"], message: string): Problem => ({ code, message });

/** Why a mirror cannot have a name that came from elsewhere. */
export function claimOn(name: string, snapshot: string, { upstream, publishedBy, ...current }: Current): Outcome {
  const refused = (message: string) => ({ name, status: "refused", error: problem("conflict", message) }) as const;
  if (upstream && current.snapshot === snapshot)
    return {
      ...refused(`The team has the same "${name}" from the mirror ${upstream}, so it is left out.`),
      held: true,
      takenBy: upstream,
    };
  const owner = upstream ? `is mirrored from ${upstream}` : `was published by ${publishedBy}`;
  const fixes = `Have this one under its mirror's name with --prefix ${name}, leave it out with --exclude ${name}, or take the name with --adopt.`;
  return { ...refused(`The team's "${name}" ${owner}. ${fixes}`), takenBy: upstream ?? undefined };
}

/** The live version, if it came from somewhere else than `next` does. A path from `~` is another folder on another's machine. */
export function replacedBy(next: StoredOrigin, current: Current, author: string): Replaced | undefined {
  if (!current.snapshot || !current.origin) return undefined;
  const { location, home, ref }: StoredOrigin = JSON.parse(current.origin);
  const isOthers = location.startsWith("~") && current.author !== author && !(home && home === next.home);
  const isSame = plainAddress(location) === plainAddress(next.location) && ref === next.ref && !isOthers;
  return isSame ? undefined : { version: current.version, publishedBy: current.author, location, ref };
}

export function revocationIn(history: History, name: string, snapshot: string): Problem | undefined {
  if (history.banOf(name) !== undefined) {
    return problem(
      "revoked",
      `The name "${name}" is revoked. Its maintainers or an admin lift that with \`sluice unrevoke ${name}\`.`,
    );
  }
  const revocation = history.revocationOf(snapshot);
  return revocation && problem("revoked", `${describeRevocation(revocation)} This is the same content; change it.`);
}

/** All that is said of a record that its asker may not see. */
export const nameTaken = (name: string): Problem => problem("conflict", `The name "${name}" is taken. Choose another.`);

export const notInTeam = (name: string, { owner }: Ownership): Problem =>
  problem("forbidden", `"${name}" would be private to ${owner}, and you are not a member. Choose another name.`);

/** A submission that is private to one team would wait for ever in another's queue. */
export function whyUnreviewable(name: string, asked: Ownership, { owner }: Ownership): Problem | undefined {
  if (!asked.private || !owner || owner === asked.owner) return undefined;
  const fix = "Give yours another name, or show it to them with --public.";
  return problem("conflict", `${owner} owns "${name}", and cannot review what is private to ${asked.owner}. ${fix}`);
}

export function raceFor(name: string, current: Current | undefined, base: number): Problem | undefined {
  if (!current || current.revision <= base) return undefined;
  const what = current.snapshot ? `${current.publishedBy} published version ${current.version} of` : "Someone removed";
  return problem(
    "conflict",
    `${what} "${name}" after this publish started. Compare with \`sluice show ${name}\`, then publish again.`,
  );
}

export function faultIn(name: string, stored: Stored | undefined, request: PublishRequest): Problem | undefined {
  if (!stored && !request.dryRun) return problem("not_found", "The snapshot was never uploaded. Upload it first.");
  if (stored?.declared && stored.declared !== name) {
    return problem("invalid_record", `The front matter names it "${stored.declared}". Publish it under that name.`);
  }
  if (stored?.secrets && !request.allowSecrets)
    return problem("secret_found", describeKeys(JSON.parse(stored.secrets)));
}

/**
 * Older content most often comes from a checkout that is behind.
 * A submission may ask for a decision to be undone, since a reviewer will see that before it happens.
 */
export function staleness(precedents: Precedent[], author: string, isDirect: boolean): Problem | undefined {
  const isUndone = ({ kind, by, version }: Precedent) =>
    kind === "change" ||
    (isDirect && (kind === "rollback" || (kind === "removal" && version !== undefined && by !== author)));
  const undone = precedents.find(isUndone);
  return undone && problem("conflict", `${undone.message} Update your copy, or undo that with --force.`);
}

/** A mirror syncs unattended, and would undo a maintainer's decision at its next run. Its upstream may revert itself. */
export function holdOnMirror(name: string, precedents: Precedent[], current?: Current): Problem | undefined {
  const decision = precedents.find(({ kind }) => kind !== "change");
  if (!decision) return undefined;
  const restore = `\`sluice rollback ${name} --to ${decision.version ?? current?.version}\``;
  const fix =
    decision.kind === "removal"
      ? `It stays out until it is restored with ${restore}.`
      : `Change it upstream, or ${decision.kind === "rollback" ? `bring it back with ${restore}` : "sync with --force"}.`;
  return problem("conflict", `${decision.message} ${fix}`);
}
