// From what a user wrote to the record that it means. Nothing here guesses.
import { failureOf, messageOf, SluiceError } from "../../shared/errors.ts";
import { foldName } from "../../shared/records/names.ts";
import { BUILTIN, type Catalog } from "./catalog.ts";
import { areCopies, type Holding, toRecord } from "./holding.ts";
import type { CatalogRecord, Source, Summary, Wanted } from "./source.ts";

export type Resolution =
  | { outcome: "unknown" }
  | { outcome: "ambiguous"; choices: CatalogRecord[] }
  | { outcome: "found"; record: CatalogRecord; shadowed?: CatalogRecord };

/** A description that is longer than its folded form by more than this is not worth folding to compare. */
const FOLDING_SLACK = 16;

export const sourcesNamed = ({ sources }: Catalog, namespace: string | undefined): readonly Source[] =>
  sources.filter(
    (source) => !namespace || [source.namespace, source.id].some((label) => label.toLowerCase() === namespace),
  );

/** What a namespace narrows to: the sources of that name, or else the records mirrored from that upstream. */
export function scopeNamed(catalog: Catalog, namespace: string | undefined) {
  const named = sourcesNamed(catalog, namespace);
  if (named.length > 0) return { sources: named, includes: () => true };
  const upstream = foldName(namespace ?? "");
  return {
    sources: catalog.sources.filter(({ isLocal }) => !isLocal),
    includes: (row: Summary) => row.upstream === upstream,
  };
}

/** Other spellings that pi-context-broker took for the same name. */
const looseForm = (name: string): string => foldName(name.normalize("NFKC")).replace(/(?<=.)(?:-skill|-?技能)$/, "");

function holdingsOf(catalog: Catalog, { name, namespace, id, kind }: Wanted): Holding[] {
  const { sources, includes } = scopeNamed(catalog, namespace);
  const within = (rowsOf: (source: Source) => Iterable<Summary>) =>
    sources.flatMap((source) =>
      [...rowsOf(source)]
        .filter((row) => includes(row) && (!kind || row.kind === kind))
        .map((row) => ({ source, row })),
    );
  const where = (test: (row: Summary) => boolean | undefined) =>
    within((source) => Iterator.from(source.rows()).filter(test));

  if (id) {
    const found = within(
      (source) => new Set([...source.rows(), ...(source.rivals?.() ?? [])].filter((row) => source.idOf(row) === id)),
    );
    // The Routers of one catalog file share its path.
    return found.filter(({ source, row }) => source.id !== "catalogs" || row.name === name);
  }
  for (const key of new Set([name, looseForm(name)])) {
    const steps = [
      () => within((source) => [source.get(key) ?? source.rivals?.().filter((row) => row.name === key) ?? []].flat()),
      () => where(({ aliases }) => aliases?.includes(key)),
      () =>
        namespace
          ? []
          : where(
              ({ description }) =>
                Math.abs(description.length - key.length) < FOLDING_SLACK && foldName(description) === key,
            ),
    ];
    for (const step of steps) {
      const found = step();
      if (found.length > 0) return found;
    }
  }
  return [];
}

/** Copies are one record, the user's own shadows the team's, and any other tie is ambiguous. */
function settle(catalog: Catalog, wanted: Wanted): Holding[] & { shadowed?: Holding } {
  const all = holdingsOf(catalog, wanted);
  // A Bundle of pi-context-broker is often named after its main skill, and there it wins.
  const hasBundle = all.some(({ source }) => source.id === "catalogs");
  const [first, ...rest] = all.filter(
    ({ source, row }) => !(hasBundle && source.namespace === "local" && row.kind === "skill"),
  );
  if (!first) return [];
  if (first.row.pointsTo && rest.length === 0) return holdingsOf(catalog, first.row.pointsTo);
  const rivals = rest.filter((other) => !areCopies(first, other));
  const shadows =
    first.source.isLocal && first.source.id !== BUILTIN && rivals.every(({ source }) => source === catalog.team);
  return shadows ? Object.assign([first], { shadowed: rivals[0] }) : [first, ...rivals];
}

/** The live record, as far as is known without looking again. */
export function resolve(catalog: Catalog, wanted: Wanted): Resolution {
  const holdings = settle(catalog, wanted);
  const [first] = holdings;
  if (!first) return { outcome: "unknown" };
  // A row that lost its name, as to a folder whose file is broken, is never the answer by itself.
  const hasLost = !wanted.id && first.source.get(first.row.name) !== first.row;
  if (holdings.length > 1 || hasLost) return { outcome: "ambiguous", choices: holdings.map(toRecord) };
  const doubt = wanted.namespace ? undefined : first.source.doubt;
  return {
    outcome: "found",
    record: { ...toRecord(first), doubt },
    shadowed: holdings.shadowed && toRecord(holdings.shadowed),
  };
}

/** The version of a record that is pinned, or its current one if none is. */
export async function atVersion(record: CatalogRecord, version: Wanted["version"]): Promise<CatalogRecord> {
  if (record.doubt) throw record.doubt;
  if (typeof version !== "number" || version === record.version) return record.settle();
  const { source, name } = record;
  const row = await source.versionOf?.(source.get(name)!, version).catch((error: unknown) => {
    // The record is there, so the number is a slip that the user can correct.
    throw failureOf(error).code === "not_found" ? new SluiceError("invalid_request", messageOf(error)) : error;
  });
  if (row) return toRecord({ source, row });
  throw new SluiceError("invalid_request", `${source.id} keeps no versions. Write $${name}@${source.id}.`);
}

/** Makes sure that `resolve` does not miss a record made a moment ago, or give a stale version of a remote one. */
export async function revalidate(catalog: Catalog, wanted: Wanted[]): Promise<void> {
  const doubted = wanted.flatMap((one) => {
    const holdings = holdingsOf(catalog, one);
    const [{ source } = { source: undefined }] = holdings;
    return source && holdings.length === 1 ? (source.isLocal ? [] : [source]) : sourcesNamed(catalog, one.namespace);
  });
  await Promise.all([...new Set(doubted)].map((source) => source.revalidate()));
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
    return resolution.outcome === "found" && resolution.record.location === location && !resolution.record.doubt;
  };
  // Bare digits are an amount.
  if (/\p{L}/u.test(name) && means()) return `$${name}`;
  return means(source.id.toLowerCase()) ? `$${name}@${source.id}` : fullToken(record);
}
