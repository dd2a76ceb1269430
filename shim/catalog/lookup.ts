// From what a user wrote to the record that it means. Nothing here guesses.
import { isDescribedAs, type LookupField, lookUp, sourcesNamed, TEAM } from "../../shared/activation/lookup.ts";
import type { Resolution, Specifier } from "../../shared/activation/resolver.ts";
import { BUILTIN, type Catalog } from "./catalog.ts";
import { areCopies, type CatalogRecord, idOf, type SourceRow, toRecord } from "./record.ts";
import { SourceError } from "./remote/errors.ts";
import type { Source, Summary } from "./source.ts";

function rowsBy(source: Source, field: LookupField, key: string): Summary[] {
  switch (field) {
    case "id":
      return [...new Set([...source.rows(), ...source.duplicates()])].filter((row) => idOf({ source, row }) === key);
    case "name": {
      const row = source.get(key);
      return row ? [row] : source.duplicates().filter(({ name }) => name === key);
    }
    case "alias":
      return source.rowsCalled(key).filter(({ aliases }) => aliases?.includes(key));
    case "description":
      return source.rowsCalled(key).filter(({ description }) => isDescribedAs(description, key));
  }
}

function candidatesFor(catalog: Catalog, specifier: Specifier): SourceRow[] {
  const rowsHere: typeof rowsBy = (source, field, key) =>
    rowsBy(source, field, key).filter(({ name }) => catalog.isForHere(name, source));
  // The Routers of one catalog file share its path, and so their id.
  return lookUp(catalog.sources, specifier, rowsHere, (name) => catalog.isWithdrawn(name)).filter(
    ({ source, row }) => !specifier.id || source !== catalog.routerFiles || row.name === specifier.name,
  );
}

/** Copies are one record, and the user's own shadows the team's unless that is required. Any other tie stays. */
function breakTies(catalog: Catalog, candidates: SourceRow[]): { left: SourceRow[]; shadowed?: SourceRow } {
  const required = candidates.filter(({ source, row }) => source.id === TEAM && catalog.scoping.required.has(row.name));
  if (required.length > 0) return { left: required };
  // A Bundle of pi-context-broker is often named after its main skill, and there it wins.
  const hasBundle = candidates.some(({ source }) => source === catalog.routerFiles);
  const [first, ...rest] = candidates.filter(
    ({ source, row }) => !(hasBundle && source.namespace === "local" && row.kind === "skill"),
  );
  if (!first) return { left: [] };
  if (first.row.pointsTo && rest.length === 0) return { left: candidatesFor(catalog, first.row.pointsTo) };
  const others = rest.filter((other) => !areCopies(first, other));
  const shadows =
    first.source.isLocal && first.source.id !== BUILTIN && others.every(({ source }) => source.id === TEAM);
  return shadows ? { left: [first], shadowed: others[0] } : { left: [first, ...others] };
}

/** A bare name is not to be trusted in a partial listing, where another record may have it too. */
const mayBeAmbiguous = (source: Source, namespace?: string) => !namespace && source.status().isPartial;

/** The live record, as far as is known without looking again. */
export function resolve(catalog: Catalog, specifier: Specifier): Resolution<CatalogRecord> {
  const { left, shadowed } = breakTies(catalog, candidatesFor(catalog, specifier));
  const [first] = left;
  if (!first) return { outcome: "unknown" };
  // A row that lost its name, as to a folder whose file is broken, is never the answer by itself.
  const hasLost = !specifier.id && first.source.get(first.row.name) !== first.row;
  if (left.length > 1 || hasLost) return { outcome: "ambiguous", choices: left.map(toRecord) };
  const record = toRecord(first);
  if (mayBeAmbiguous(first.source, specifier.namespace))
    record.open = () => Promise.reject(new SourceError("CATALOG_INCOMPLETE"));
  return { outcome: "found", record, shadowed: shadowed && toRecord(shadowed) };
}

/** Makes sure that `resolve` does not miss a record made a moment ago, or give a stale version of a hosted one. */
export async function revalidate(catalog: Catalog, specifiers: Specifier[]): Promise<void> {
  const sources = specifiers.flatMap((one) => {
    const [only, another] = candidatesFor(catalog, one);
    if (!only || another) return sourcesNamed(catalog.sources, one.namespace);
    return only.source.isLocal ? [] : only.source;
  });
  await Promise.all([...new Set(sources)].map((source) => source.revalidate()));
}

/** Characters that would end a token, and that `encodeURIComponent` leaves. */
const encodeId = (id: string): string =>
  encodeURIComponent(id).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

/** The token that means this record and no other, and that says so when the record is gone. */
export function fullToken({ name, id, source }: CatalogRecord): string {
  if (source.id === BUILTIN) return `$${name}@${BUILTIN}`;
  return id ? `$${name}@${encodeId(id)}@${source.namespace}` : `$${name}@${source.id}@latest`;
}

/** The shortest token that means this record now. */
export function shortToken(catalog: Catalog, record: CatalogRecord): string {
  const { name, source, location } = record;
  const means = (namespace?: string) => {
    const resolution = resolve(catalog, { name, namespace });
    return (
      resolution.outcome === "found" && resolution.record.location === location && !mayBeAmbiguous(source, namespace)
    );
  };
  // Bare digits are an amount.
  if (/\p{L}/u.test(name) && means()) return `$${name}`;
  return means(source.id.toLowerCase()) ? `$${name}@${source.id}` : fullToken(record);
}
