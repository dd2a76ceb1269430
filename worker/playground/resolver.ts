import { type LookupField, lookUp, TEAM } from "../../shared/activation/lookup.ts";
import type { Loadable, Resolver } from "../../shared/activation/resolver.ts";
import type { TeamRecord } from "../../shared/api/records.ts";
import { revokedError } from "../../shared/records/revocation.ts";
import type { Store } from "../store/store.ts";
import { testPatterns } from "./patterns.ts";

const SOURCES = [{ id: TEAM, namespace: TEAM, isLocal: false }];

/** The catalog as a developer has it who has the default settings and no skills of their own. */
export function resolverOf({ records, lookups }: Store): Resolver<TeamRecord & Loadable> {
  const namesBy: Record<LookupField, (key: string) => string[]> = {
    id: () => [],
    name: (key) => [key],
    alias: (key) => lookups.namesWithAlias(key),
    description: (key) => lookups.namesDescribedAs(key),
  };
  return {
    resolve(specifier) {
      const [first, ...rest] = lookUp(SOURCES, specifier, (_, field, key) =>
        namesBy[field](key).flatMap((name) => records.find(name) ?? []),
      ).map(({ row }) => ({ ...row, location: row.snapshot }));
      if (!first) return { outcome: "unknown" };
      const others = rest.filter(({ snapshot }) => snapshot !== first.snapshot);
      return others.length > 0
        ? { outcome: "ambiguous", choices: [first, ...others] }
        : { outcome: "found", record: first };
    },
    // Bare digits are an amount.
    tokenOf: ({ name }) => (/\p{L}/u.test(name) ? `$${name}` : `$${name}@${TEAM}`),
    whyMissing({ name, namespace = TEAM }) {
      const revocation = namespace === TEAM && lookups.revocations().findLast((one) => one.name === name);
      return revocation ? revokedError(revocation) : undefined;
    },
    requiresAutoload: () => true,
    testPatterns,
  };
}
