// Faults that no single file shows: names that collide, and names that lead nowhere.

import { targetOf } from "../../../shared/activation/targets.ts";
import { isAdvertisable } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { resolve, shortToken } from "../../catalog/lookup.ts";
import { nearName } from "../../catalog/near-names.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { membersOf, NOT_ALLOWED } from "../../features/activation/members.ts";
import { resolverOf } from "../../features/activation/resolver.ts";
import { rulesOf } from "../../features/activation/rule-files.ts";
import { isInScope } from "../../features/selection/pick.ts";
import { allowListOf } from "../../settings/load.ts";

/** Each costs a look at the files, and a longer list helps nobody. */
const MAX_COLLISIONS = 50;

export function collisionsIn(catalog: Catalog): string[] {
  const claims = new Map<string, number>();
  const aliased = new Map<string, string>();
  for (const source of catalog.usable) {
    for (const { name, aliases = [] } of [...source.rows(), ...source.duplicates()]) {
      for (const word of new Set([name, ...aliases])) claims.set(word, (claims.get(word) ?? 0) + 1);
      for (const alias of aliases) if (alias !== name) aliased.set(alias, name);
    }
  }
  const explain = (name: string): string[] => {
    const resolution = resolve(catalog, { name });
    if (resolution.outcome === "ambiguous") {
      return [
        `$${name} is ambiguous. Rename one, or write ${resolution.choices.map((one) => shortToken(catalog, one)).join(" or ")}.`,
      ];
    }
    if (resolution.outcome !== "found") return [];
    const { record, shadowed } = resolution;
    if (shadowed)
      return [`$${name} is your own ${record.location}. Write ${shortToken(catalog, shadowed)} for the team's.`];
    const isOverruled = record.name === name && aliased.has(name);
    return isOverruled
      ? [`$${name} is a name, and so no longer an alias of ${aliased.get(name)}. Change the alias.`]
      : [];
  };
  return claims
    .entries()
    .filter(([, count]) => count > 1)
    .flatMap(([name]) => explain(name))
    .take(MAX_COLLISIONS)
    .toArray();
}

/** For a name that the catalog lacks, as a sentence to append. */
function hintFor(catalog: Catalog, written: string): string {
  const name = foldName(written.replace(/^(?:router|bundle):|@.*/gi, ""));
  const near = !catalog.get(name) && nearName(catalog, name);
  return near ? ` Did you mean ${near}?` : "";
}

/** The names on an always-allowed list that it does nothing for. */
export function idleAllowances({ catalog, settings, invocation }: Workspace): string[] {
  return (["global", "project"] as const).flatMap((scope) =>
    allowListOf(settings, "selection.alwaysAllowed", scope).flatMap((name) => {
      const record = catalog.get(foldName(name));
      const about = (fault: string) => `The ${scope} \`selection.alwaysAllowed\` has ${name}, ${fault}`;
      const unseen = invocation.host ? "" : " Pi's and OMP's own skills are not seen here.";
      if (!record) return about(`and no skill has that name.${hintFor(catalog, name) || `${unseen} Correct it.`}`);
      if (!isAdvertisable(record)) return about("which loads only when named. Take it out.");
      return isInScope(record, scope, invocation) ? [] : about("which only the other list covers. Move it there.");
    }),
  );
}

export async function checkRules(workspace: Workspace): Promise<{ count: number; broken: string[]; idle: string[] }> {
  const { rules, problems } = await rulesOf(workspace);
  const idle = rules.flatMap(({ id, origin, inject, isOwn }) =>
    inject.flatMap((name) => {
      const target = targetOf(name, resolverOf(workspace), isOwn);
      return typeof target === "string"
        ? `${origin}: in the rule ${id}, ${target}.${hintFor(workspace.catalog, name)}`
        : [];
    }),
  );
  return { count: rules.length, broken: problems, idle };
}

export async function missingMembers(catalog: Catalog): Promise<string[]> {
  const routers = [...catalog.records(({ kind }) => kind === "router")];
  const missing = routers.map(async (router) =>
    (await membersOf(router, catalog))
      .filter(({ code }) => code && code !== NOT_ALLOWED)
      .map(
        ({ name, code }) =>
          `The Router ${router.name}@${router.source.id} cannot reach its member ${name} (${code}). Correct its \`members\`.${hintFor(catalog, name)}`,
      ),
  );
  return (await Promise.all(missing)).flat();
}
