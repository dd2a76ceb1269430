// Which rows a name may mean. Breaking a tie between them is left to the caller.
import type { Kind } from "../records/kinds.ts";
import { foldName } from "../records/names.ts";
import type { Specifier } from "./resolver.ts";

/** The id and namespace of the team's catalog. */
export const TEAM = "team";

/** A description may stand for a name, as it did in pi-context-broker, if it is about as short as one. */
const MAX_DESCRIPTION_KEY_CHARS = 64;
/** How much longer than its folded form such a description may be. */
export const FOLDING_SLACK = 16;

interface Labels {
  id: string;
  namespace: string;
  isLocal: boolean;
}

export type LookupField = "id" | "name" | "alias" | "description";

export const isDescribedAs = (description: string, key: string): boolean =>
  Math.abs(description.length - key.length) < FOLDING_SLACK && foldName(description) === key;

/** Every key by which `lookUp` may find a row, but for its id. */
export function wordsOf({
  name,
  aliases = [],
  description,
}: {
  name: string;
  aliases?: string[];
  description: string;
}): string[] {
  const isShort = description.length < MAX_DESCRIPTION_KEY_CHARS + FOLDING_SLACK;
  return [...new Set([name, ...aliases, ...(isShort ? [foldName(description)] : [])])];
}

export const sourcesNamed = <S extends Labels>(sources: readonly S[], namespace: string | undefined): S[] =>
  sources.filter(
    (source) => !namespace || [source.namespace, source.id].some((label) => label.toLowerCase() === namespace),
  );

/** What a namespace narrows to: the sources of that name, or else the records mirrored from that upstream. */
export function scopeNamed<S extends Labels>(sources: readonly S[], namespace: string | undefined) {
  const named = sourcesNamed(sources, namespace);
  if (named.length > 0) return { sources: named, includes: () => true };
  const upstream = foldName(namespace ?? "");
  return {
    sources: sources.filter(({ isLocal }) => !isLocal),
    includes: (row: { upstream?: string }) => row.upstream === upstream,
  };
}

/** `name@3` as `name@team@3`, unless a source has that number for its name. */
export function withVersionMeant(specifier: Specifier, sources: readonly Labels[]): Specifier | undefined {
  const { namespace = "", id, version } = specifier;
  const number = /^v?([1-9]\d{0,8})$/.exec(namespace)?.[1];
  if (id || version || !(number || namespace === "latest") || sourcesNamed(sources, namespace).length > 0)
    return undefined;
  return { ...specifier, namespace: TEAM, version: number ? Number(number) : "latest" };
}

/** Other spellings that pi-context-broker took for the same name. */
const looseForm = (name: string): string => foldName(name.normalize("NFKC")).replace(/(?<=.)(?:-skill|-?技能)$/, "");

/** The name without its plugin's. */
export const bareName = ({ name, plugin }: Specifier): string => (plugin ? name.slice(plugin.length + 1) : name);

/** The revocation that explains why nothing was found. */
export const revocationFor = <R extends { name: string }>(specifier: Specifier, all: readonly R[]): R | undefined =>
  all.findLast(({ name }) => name === specifier.name) ?? all.findLast(({ name }) => name === bareName(specifier));

interface Listed {
  kind: Kind;
  upstream?: string;
  plugins?: string[];
}

/**
 * `plugin:skill` is that plugin's or mirror's skill, or the record with both words in its name. Failing those it is a
 * skill of no known plugin, since most are published without a manifest, unless the first word means something else here.
 */
function ofPlugin<Found extends { source: Labels; row: Listed }>(
  specifier: Specifier,
  named: (name: string) => Found[],
  isTaken: (name: string) => boolean,
): Found[] {
  const { name, plugin = "" } = specifier;
  const belongs = ({ source, row }: Found) =>
    row.plugins?.includes(plugin) || row.upstream === plugin || sourcesNamed([source], plugin).length > 0;
  const [whole, bare] = [named(name), named(bareName(specifier))];
  const exact = [whole.filter(belongs), bare.filter(belongs), whole].find(({ length }) => length > 0);
  return exact ?? (isTaken(name) || isTaken(plugin) ? [] : bare.filter(({ row }) => !row.plugins));
}

/** By id if there is one. Otherwise by name, alias or description: the first of them that any row has. */
export function lookUp<S extends Labels, Row extends Listed>(
  all: readonly S[],
  specifier: Specifier,
  rowsBy: (source: S, field: LookupField, key: string) => Row[],
  isRevoked: (name: string) => boolean,
): { source: S; row: Row }[] {
  const { name, namespace, id, kind } = specifier;
  const { sources, includes } = scopeNamed(all, namespace);
  const by = (field: LookupField, key: string) =>
    sources.flatMap((source) =>
      rowsBy(source, field, key)
        .filter((row) => includes(row) && (!kind || row.kind === kind))
        .map((row) => ({ source, row })),
    );
  if (id) return by("id", id);
  if (specifier.plugin) {
    const isTaken = (key: string) =>
      isRevoked(key) ||
      sourcesNamed(all, key).length > 0 ||
      all.some((source) => rowsBy(source, "name", key).length > 0);
    const found = ofPlugin(specifier, (key) => by("name", key), isTaken);
    return found.length > 0 ? found : by("alias", name);
  }
  for (const key of new Set([name, looseForm(name)])) {
    for (const field of ["name", "alias", "description"] as const) {
      if (field === "description" && (namespace || key.length > MAX_DESCRIPTION_KEY_CHARS)) continue;
      const found = by(field, key);
      if (found.length > 0) return found;
    }
  }
  // Where two mirrors have one name, the second has its mirror's in front.
  return namespace && sourcesNamed(all, namespace).length === 0 ? by("name", foldName(`${namespace}-${name}`)) : [];
}
