import { foldName } from "../../shared/records/names.ts";
import type { Store } from "../store/store.ts";

/** Ranking costs the square of this, and nobody reads further. */
export const MAX_MATCHES = 200;

export type Scope = { id: number; name: string }[];

/** The live records that are in the View and have the tag. Nothing if neither is given, which stands for them all. */
export function scopeOf({ views, records }: Store, { view, tag }: { view?: string; tag?: string }): Scope | undefined {
  const members = view ? views.members(view) : undefined;
  if (!tag) return members;
  const ids = idsOf(members);
  return records.tagged(foldName(tag)).filter(({ id }) => ids?.has(id) ?? true);
}

const idsOf = (scope?: Scope): Set<number> | undefined => scope && new Set(scope.map(({ id }) => id));

/** The exact name, the ranker's matches, and then names that hold the text, since the ranker knows only whole words. */
export async function searchNames({ index, records }: Store, text: string, scope?: Scope): Promise<string[]> {
  const ranked = await index.rank(text, MAX_MATCHES, { everyKind: true, ids: idsOf(scope) });
  const part = foldName(text);
  const inScope = () => scope?.map(({ name }) => name).filter((name) => name.includes(part));
  const named = part ? (inScope() ?? records.names({ containing: part })) : [];
  const names = new Set([
    ...named.filter((name) => name === part),
    ...ranked.filter(({ score }) => score > 0).map(({ item }) => item.name),
    ...named,
  ]);
  return [...names].slice(0, MAX_MATCHES);
}
