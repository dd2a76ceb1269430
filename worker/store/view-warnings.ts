import { type TeamView, typedTerms, viewFilter } from "../../shared/api/views.ts";
import { LIMITS } from "../../shared/limits.ts";
import { listed } from "../../shared/records/outcome.ts";
import { plural } from "../../shared/text.ts";
import type { Store } from "./store.ts";

/** Each pattern is tried on every record, so only so many are. */
const PATTERNS_TRIED = 50;

function idleTerms({ views }: Store, view: TeamView): string[] {
  const records = views.matching({ tags: [], names: ["*"] });
  const tags = [...new Set(records.flatMap((record) => record.tags))];
  const typed = typedTerms(view);
  const [patterns, exact] = [true, false].map((is) => typed.names.filter((name) => name.includes("*") === is));
  const bare = (term: string) => [term.replace(/^!/, "")];
  const named = records.filter(viewFilter({ tags: [], names: exact!.flatMap(bare) }));
  const matches = (term: string, among: typeof records) => among.some(viewFilter({ tags: [], names: bare(term) }));
  return [
    ...typed.tags
      .filter((tag) => !viewFilter({ tags: bare(tag), names: [] })({ name: "", tags }))
      .map((tag) => `the tag ${tag}`),
    ...exact!.filter((name) => !matches(name, named)),
    ...patterns!.slice(0, PATTERNS_TRIED).filter((pattern) => !matches(pattern, records)),
  ];
}

/** What whoever saves a View may not mean. `served` is how many records a link to it would hold. */
export function viewWarnings(store: Store, view: TeamView, served: number): string[] {
  const { views, shares } = store;
  const idle = idleTerms(store, view);
  const isEmpty = views.matching(view).length === 0;
  const held = views.list().find(({ isDefault }) => isDefault)?.name;
  const isTooLarge = served > LIMITS.sharedSkills && shares.liveTo(view.name).length > 0;
  return [
    idle.length > 0 && `No live record matches ${listed(idle)}.`,
    isEmpty && `It holds no record${view.isDefault ? ", so everyone who chooses no View is offered nothing" : ""}.`,
    view.isDefault && held && held !== view.name && `It becomes the default in place of ${held}.`,
    !view.isDefault && held === view.name && `It stops being the default. ${WITHOUT_DEFAULT}`,
    isTooLarge && `Its links stop working, since a link serves up to ${plural(LIMITS.sharedSkills, "record")}.`,
  ].filter((warning): warning is string => Boolean(warning));
}

export const WITHOUT_DEFAULT = "Everyone who chooses no View is then offered the whole catalog.";
