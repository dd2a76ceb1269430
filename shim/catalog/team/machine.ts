// What this machine tells the Worker of itself: nothing that names it, its projects or its prompts.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatMachineHeader } from "../../../shared/api/machine-header.ts";
import { shortHash } from "../../../shared/digest.ts";
import { attempt } from "../../lib/leftovers.ts";
import { readManifest } from "../../lib/package.ts";
import type { TeamListing } from "./listing.ts";

/** Random, and another for each Worker. It outlasts a login, so that signing in again makes no second machine. */
export function machineIdOf(home: string, url: string): string {
  const path = join(home, "machine-id");
  let seed = "";
  if (!existsSync(path)) attempt(() => writeFileSync(path, randomUUID(), { flag: "wx", mode: 0o600 }));
  attempt(() => (seed = readFileSync(path, "utf8")));
  return shortHash(`${seed} ${url}`);
}

/** A listing that could not be saved is not held, since the next session will not have it. */
export function machineHeader(id: string, agent: string, { cursor, isSaved }: TeamListing): string {
  return formatMachineHeader({
    id,
    os: process.platform,
    agent,
    release: readManifest().version,
    holds: cursor && isSaved ? { catalog: cursor.catalog, era: cursor.era, revision: cursor.revision } : undefined,
    isUpgraded: cursor && !cursor.removed ? true : undefined,
  });
}
