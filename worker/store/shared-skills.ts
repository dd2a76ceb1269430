import type { TeamRecord } from "../../shared/api/records.ts";
import type { NewShare } from "../../shared/api/views.ts";
import { SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isSpecName } from "../../shared/records/spec-warnings.ts";
import { plural } from "../../shared/text.ts";
import type { Store } from "./store.ts";

/** Whether a client that knows only the Agent Skills specification can use a record. */
export const isPortable = ({ name, entryFile, description }: TeamRecord): boolean =>
  entryFile === "SKILL.md" && isSpecName(name) && description !== "";

/** What a link to a View gives. */
export function sharedSkills({ views, records }: Store, view: string): TeamRecord[] {
  const members = views.members(view);
  if (members.length <= LIMITS.sharedSkills) return members.map(({ name }) => records.get(name)).filter(isPortable);
  throw new SluiceError(
    "too_large",
    `The View "${view}" has ${plural(members.length, "record")}, and a link serves up to ${LIMITS.sharedSkills}. Narrow it.`,
  );
}

export function shareView(store: Store, view: string, actor: string): NewShare {
  sharedSkills(store, view);
  return store.shares.create(view, actor);
}
