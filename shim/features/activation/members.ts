import { readFileSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { sourcesNamed } from "../../../shared/activation/lookup.ts";
import { parseReference } from "../../../shared/activation/references.ts";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { foldName, nameMatcher } from "../../../shared/records/names.ts";
import { compareText } from "../../../shared/text.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { loadParser } from "../../catalog/local/row.ts";
import { resolve } from "../../catalog/lookup.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { toRecord } from "../../catalog/record.ts";
import type { Member, Summary } from "../../catalog/source.ts";

/** A line of a Router's index. One that cannot be read stays, with a `code` in place of its location. */
export interface IndexedMember {
  name: string;
  description?: string;
  record?: CatalogRecord;
  path?: string;
  code?: string;
}

/** The code of a member that waits for the user's consent. */
export const NOT_ALLOWED = "NOT_ALLOWED";

const listed = (record: CatalogRecord): IndexedMember => ({
  name: record.name,
  description: record.description,
  record,
});

async function atPath(
  { path, name, description }: Extract<Member, { path: string }>,
  { location }: CatalogRecord,
  catalog: Catalog,
): Promise<IndexedMember> {
  const given = { name: name ?? foldName(basename(dirname(path))), description };
  if (catalog.routerFiles?.refusal(location, path)) return { ...given, code: NOT_ALLOWED };
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return { ...given, code: "CATALOG_MEMBER_UNAVAILABLE" };
    if (stats.size > LIMITS.entryBytes) return { ...given, code: "LOCAL_ENTRY_TOO_LARGE" };
    const entry = (await loadParser()).parseEntry(readFileSync(path));
    return { name: name ?? entry.declaredName ?? given.name, description: description ?? entry.description, path };
  } catch (error) {
    return {
      ...given,
      code: (error as NodeJS.ErrnoException).code === "ENOENT" ? "ENOENT" : "CATALOG_MEMBER_UNAVAILABLE",
    };
  }
}

/** A bare name means the skill beside the Router, if there is one. */
function named(specifier: Specifier, router: CatalogRecord, catalog: Catalog): IndexedMember {
  const namespaces = [specifier.namespace ?? router.source.id.toLowerCase(), specifier.namespace];
  const resolution = namespaces
    .map((namespace) => resolve(catalog, { ...specifier, namespace, kind: "skill" }))
    .find(({ outcome }) => outcome !== "unknown");
  if (resolution?.outcome === "found") return listed(resolution.record);
  const sources = sourcesNamed(catalog.sources, specifier.namespace);
  const isOffline = specifier.namespace && sources.every((source) => source.status().failure);
  return {
    name: specifier.name,
    code: resolution ? "AMBIGUOUS" : isOffline ? "SOURCE_UNAVAILABLE" : "CATALOG_MEMBER_UNAVAILABLE",
  };
}

/** Of two skills with one name, the one beside the Router is meant. */
function matching(pattern: string, router: CatalogRecord, catalog: Catalog): IndexedMember[] {
  const fits = nameMatcher(pattern);
  const isMember = ({ kind, name, aliases = [], folderName }: Summary) =>
    kind === "skill" && (fits(name) || aliases.some(fits) || (folderName !== undefined && fits(foldName(folderName))));
  const own = [...router.source.rows()]
    .filter((row) => isMember(row) && catalog.isForHere(row.name, router.source))
    .map((row) => toRecord({ source: router.source, row }));
  return [...new Map([...catalog.records(isMember), ...own].map((record) => [record.name, listed(record)])).values()];
}

/** A Router's skills, each once and in name order. No body is fetched. */
export async function membersOf(router: CatalogRecord, catalog: Catalog): Promise<IndexedMember[]> {
  const found = (router.members ?? []).map(async (member) => {
    if (typeof member !== "string")
      return "path" in member ? atPath(member, router, catalog) : named(member, router, catalog);
    const byName = member.includes("*")
      ? { name: member, code: "CATALOG_MEMBER_UNAVAILABLE" }
      : named(parseReference(member) ?? { name: foldName(member) }, router, catalog);
    const byPattern = byName.code === "CATALOG_MEMBER_UNAVAILABLE" ? matching(member, router, catalog) : [];
    return byPattern.length > 0 ? byPattern : byName;
  });
  const members = (await Promise.all(found)).flat();
  const unique = new Map(members.map((member) => [member.record?.location ?? member.path ?? member.name, member]));
  return [...unique.values()].sort((a, b) => compareText(a.name, b.name));
}
