import { foldName } from "../../shared/records/names.ts";
import { foldTag } from "../../shared/records/tags.ts";
import type { Store } from "../store/store.ts";

/** Ranking costs the square of this, and nobody reads further. */
export const MAX_MATCHES = 200;

export type Scope = { id: number; name: string }[];

/** The live records that pass every filter. Nothing if none is given, which stands for them all. */
export function scopeOf(
  { views, records }: Store,
  { view, tag, owner }: { view?: string; tag?: string; owner?: string },
): Scope | undefined {
  const scopes = [view && views.members(view), tag && records.tagged(foldTag(tag)), owner && records.ownedBy(owner)];
  const [first, ...others] = scopes.flatMap((scope): Scope[] => (scope ? [scope] : []));
  const sets = others.map(idsOf);
  return first?.filter(({ id }) => sets.every((ids) => ids!.has(id)));
}

const idsOf = (scope?: Scope): Set<number> | undefined => scope && new Set(scope.map(({ id }) => id));

/** The exact name or alias, the ranker's matches, and then names that hold the text, since the ranker knows only whole words. */
export async function searchNames({ index, records, lookups }: Store, text: string, scope?: Scope): Promise<string[]> {
  const ranked = await index.rank(text, MAX_MATCHES, { everyKind: true, ids: idsOf(scope) });
  const part = foldName(text);
  const inScope = () => scope?.map(({ name }) => name).filter((name) => name.includes(part));
  const named = part ? (inScope() ?? records.names({ containing: part })) : [];
  const aliased = lookups.namesWithAlias(part).filter((name) => scope?.some((one) => one.name === name) ?? true);
  const names = new Set([
    ...named.filter((name) => name === part),
    ...aliased,
    ...ranked.filter(({ score }) => score > 0).map(({ item }) => item.name),
    ...named,
  ]);
  return [...names].slice(0, MAX_MATCHES);
}
