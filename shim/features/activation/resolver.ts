import type { PatternTester, Resolver } from "../../../shared/activation/resolver.ts";
import { resolve, shortToken } from "../../catalog/lookup.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { isInside } from "../../lib/files.ts";
import { lazily } from "../../lib/lazily.ts";

const loadPatterns = lazily(() => import("../../lib/patterns.ts"));

export const testPatterns: PatternTester = async (patterns, text) =>
  (await loadPatterns()).testPatterns(patterns, text);

export const resolverOf = ({ catalog, settings }: Workspace): Resolver<CatalogRecord> => ({
  resolve: (specifier) => resolve(catalog, specifier),
  tokenOf: (record) => shortToken(catalog, record),
  whyMissing: (specifier) => catalog.whyMissing(specifier),
  requiresAutoload({ source, location }) {
    // A project needs no consent to lift this for its own skills, which it could as well mark one by one.
    const isLifted =
      settings.asks.some(({ key }) => key === "activation.requireAutoload") &&
      settings.brought.some((folder) => settings.project.has(folder) && isInside(folder, location));
    return catalog.requiresAutoload(source) ?? (settings.values["activation.requireAutoload"] && !isLifted);
  },
  testPatterns,
});
