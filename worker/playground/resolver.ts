import { type LookupField, lookUp, revocationFor, TEAM } from "../../shared/activation/lookup.ts";
import type { Loadable, Resolver } from "../../shared/activation/resolver.ts";
import type { TeamRecord } from "../../shared/api/records.ts";
import { type Scoping, whyElsewhere } from "../../shared/records/repositories.ts";
import { revokedError } from "../../shared/records/revocation.ts";
import type { Store } from "../store/store.ts";
import { testPatterns } from "./patterns.ts";

const SOURCES = [{ id: TEAM, namespace: TEAM, isLocal: false }];

/** The catalog as a developer has it who has the default settings and no skills of their own. With no `scoping`, all of it. */
export function resolverOf({ records, lookups }: Store, scoping?: Scoping): Resolver<TeamRecord & Loadable> {
  const namesBy: Record<LookupField, (key: string) => string[]> = {
    id: () => [],
    name: (key) => [key],
    alias: (key) => lookups.namesWithAlias(key),
    description: (key) => lookups.namesDescribedAs(key),
  };
  const rowsBy = (_: unknown, field: LookupField, key: string) =>
    namesBy[field](key).flatMap((name) => (scoping?.elsewhere.has(name) ? [] : (records.find(name) ?? [])));
  const isRevoked = (name: string) => revocationFor({ name }, lookups.revocations()) !== undefined;
  return {
    resolve(specifier) {
      const [first, ...rest] = lookUp(SOURCES, specifier, rowsBy, isRevoked).map(({ row }) => ({
        ...row,
        location: row.snapshot,
      }));
      if (!first) return { outcome: "unknown" };
      const others = rest.filter(({ snapshot }) => snapshot !== first.snapshot);
      return others.length > 0
        ? { outcome: "ambiguous", choices: [first, ...others] }
        : { outcome: "found", record: first };
    },
    // Bare digits are an amount.
    tokenOf: ({ name }) => (/\p{L}/u.test(name) ? `$${name}` : `$${name}@${TEAM}`),
    whyMissing(specifier) {
      const revocation = (specifier.namespace ?? TEAM) === TEAM && revocationFor(specifier, lookups.revocations());
      return revocation ? revokedError(revocation) : scoping && whyElsewhere(scoping, specifier.name);
    },
    requiresAutoload: () => true,
    testPatterns,
  };
}
