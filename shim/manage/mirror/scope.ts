// What a mirror takes of its upstream, and under which names.
import type { Scope } from "../../../shared/api/subscriptions.ts";
import type { Filter } from "../publish/filter.ts";
import { withNames } from "../publish/rivals.ts";
import type { Candidate } from "../publish/survey.ts";
import type { Mirrored, UpstreamContents } from "./upstream.ts";

/** Choices add up, so that one more exclusion does not lift the others. A pattern leaves the opposite list. */
export function addToScope(stored: Scope, given: Scope): Scope {
  function joined(before: string[] = [], added: string[] = [], lifted: string[] = []) {
    const all = [...new Set([...before.filter((one) => !lifted.includes(one)), ...added])];
    return all.length > 0 ? all : undefined;
  }
  const path = given.path ?? stored.path;
  return {
    path: path === "." ? undefined : path,
    include: joined(stored.include, given.include, given.exclude),
    exclude: joined(stored.exclude, given.exclude, given.include),
    prefix: joined(stored.prefix, given.prefix),
  };
}

/** A skill keeps the name that the team knows when a namesake in another plugin comes or goes. */
export function named(
  contents: UpstreamContents,
  { name: mirror, scope }: { name: string; scope: Scope },
  mirrored: Mirrored[],
  filter: Filter,
): UpstreamContents {
  const prefixed = (name: string) => (scope.prefix?.includes(name) ? `${mirror}-${name}` : name);
  const byRef = Map.groupBy(mirrored, ({ ref }) => ref);
  const wanted = new Set(contents.candidates.map(({ name }) => name));
  function nameOf({ name, original, origin }: Candidate): string {
    const own = original?.name ?? name;
    const known = byRef.get(origin?.ref ?? "")?.map((one) => one.name);
    const others = [own, ...(origin?.plugins ?? []).map((plugin) => `${plugin}-${own}`)];
    const free = [name, ...others.filter((one) => !wanted.has(one))];
    return free.map(prefixed).find((one) => known?.includes(one)) ?? prefixed(name);
  }
  return withNames(contents, filter, nameOf);
}
