import type { Problem } from "../../shared/api/errors.ts";
import type { PublishRequest } from "../../shared/api/publishing.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { describeKeys } from "../../shared/checks/keys.ts";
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
}

export interface Stored {
  declared: string | null;
  secrets: string | null;
}

const problem = (code: Problem["code"], message: string): Problem => ({ code, message });

export function claimOn(name: string, { upstream, publishedBy }: Current): Problem {
  const owner = upstream ? `is mirrored from ${upstream}` : `was published by ${publishedBy}`;
  return problem(
    "conflict",
    `The team's "${name}" ${owner}. Rename one, or let this mirror take it over with --adopt.`,
  );
}

export function revocationIn(history: History, name: string, snapshot: string): Problem | undefined {
  if (history.banOf(name) !== undefined) {
    return problem("revoked", `The name "${name}" is revoked. An admin lifts that with \`sluice unrevoke ${name}\`.`);
  }
  const revocation = history.revocationOf(snapshot);
  return revocation && problem("revoked", `${describeRevocation(revocation)} This is the same content; change it.`);
}

export function raceFor(name: string, current: Current | undefined, base: number): Problem | undefined {
  if (!current || current.revision <= base) return undefined;
  const what = current.snapshot ? `${current.publishedBy} published version ${current.version} of` : "An admin removed";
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
 * A contributor may ask for an admin's decision to be undone, since an admin will see that before it happens.
 */
export function staleness(precedents: Precedent[], { name, role }: Caller): Problem | undefined {
  const isUndone = ({ kind, by, version }: Precedent) =>
    kind === "change" ||
    (role === "admin" && (kind === "rollback" || (kind === "removal" && version !== undefined && by !== name)));
  const undone = precedents.find(isUndone);
  return undone && problem("conflict", `${undone.message} Update your copy, or undo that with --force.`);
}

/** A mirror syncs unattended, and would undo an admin's decision at its next run. Its upstream may revert itself. */
export function holdOnMirror(name: string, precedents: Precedent[], current?: Current): Problem | undefined {
  const decision = precedents.find(({ kind }) => kind !== "change");
  if (!decision) return undefined;
  const restore = `\`sluice rollback ${name} --to ${decision.version ?? current?.version}\``;
  const fix =
    decision.kind === "removal"
      ? `It stays out until an admin restores it with ${restore}.`
      : `Change it upstream, or ${decision.kind === "rollback" ? `bring it back with ${restore}` : "sync with --force"}.`;
  return problem("conflict", `${decision.message} ${fix}`);
}
