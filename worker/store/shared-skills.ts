import type { TeamRecord } from "../../shared/api/records.ts";
import { type NewShare, storedTerms, type TeamView, typedTerms, type ViewPreview } from "../../shared/api/views.ts";
import { SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isSpecName } from "../../shared/records/spec-warnings.ts";
import { plural } from "../../shared/text.ts";
import type { Store } from "./store.ts";
import { viewWarnings } from "./view-warnings.ts";

/** Why a client that knows only the Agent Skills specification cannot use a record. */
export function whyNotPortable({ name, entryFile, description }: TeamRecord): string | undefined {
  if (entryFile !== "SKILL.md") return "it has no SKILL.md";
  if (!isSpecName(name)) return "other clients do not take its name";
  if (description === "") return "it has no description";
}

export const isPortable = (record: TeamRecord): boolean => !whyNotPortable(record);

/** What a link to a View gives. */
export function sharedSkills(store: Store, view: string): TeamRecord[] {
  const { views, records } = store.asLinkHolder();
  const members = views.members(view);
  if (members.length <= LIMITS.sharedSkills) return members.map(({ name }) => records.get(name)).filter(isPortable);
  throw new SluiceError(
    "too_large",
    `The View "${view}" has ${plural(members.length, "record")}, and a link serves up to ${LIMITS.sharedSkills}. Narrow it.`,
  );
}

/** What the links to a View would give if it were saved as this. */
export function previewView(store: Store, { name, isDefault, ...typed }: TeamView): ViewPreview {
  const view = { name, isDefault, ...storedTerms(typed) };
  const { views, records, shares } = store.asLinkHolder();
  const saved = store.views.list().find(({ name }) => name === view.name);
  const termsOf = (one: TeamView) => JSON.stringify(typedTerms(one));
  const links = saved && termsOf(saved) !== termsOf(view) ? shares.liveTo(view.name) : [];
  const held = new Set(saved && views.matching(saved).map(({ name }) => name));
  const members = views.matching(view).map(({ name }) => name);
  const served =
    members.length > LIMITS.sharedSkills ? members : members.filter((name) => isPortable(records.get(name)));
  return {
    links,
    served: served.length,
    added: served.filter((name) => !held.has(name)),
    warnings: viewWarnings(store, view, served.length),
  };
}

export function shareView(store: Store, view: string): NewShare {
  sharedSkills(store, view);
  return store.shares.create(view, store.principal);
}
