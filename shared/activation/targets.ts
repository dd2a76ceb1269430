// What rules load.
import type { Kind } from "../records/kinds.ts";
import { foldName } from "../records/names.ts";
import type { Rule } from "../records/rules.ts";
import { parseReference } from "./references.ts";
import type { ActiveRule, Loadable, Resolver, Specifier } from "./resolver.ts";

/** The rules in a record's front matter. One that names no target loads the record itself. */
export function rulesCarriedBy(
  { name, kind, rules = [] }: { name: string; kind: Kind; rules?: Rule[] },
  sourceId: string,
): ActiveRule[] {
  const token = `${name}@${sourceId}`;
  return rules.map((rule) => ({
    ...rule,
    id: rule.id ?? name,
    inject: rule.inject ?? [`${kind === "router" ? "router:" : ""}${token}`],
    origin: `$${token}`,
    isOwn: !rule.inject,
  }));
}

/** The record that a rule or a phrase may load, or why there is none. */
export function targetOf<R extends Loadable>(target: string, resolver: Resolver<R>, isOwn = false): R | string {
  const [, prefix, word = ""] = /^(?:(router|bundle):)?(.*)$/is.exec(target.trim()) ?? [];
  const kind = prefix ? "router" : "skill";
  const specifier: Specifier = { ...(parseReference(word) ?? { name: foldName(word) }), kind };
  const resolution = resolver.resolve(specifier);
  if (resolution.outcome === "unknown" && resolver.whyMissing(specifier)?.code === "forbidden")
    return `the team keeps "${word}" to other repositories`;
  if (resolution.outcome === "unknown") return `no ${prefix ? "Router" : "skill"} is named "${word}". Correct the name`;
  if (resolution.outcome === "ambiguous") {
    const tokens = resolution.choices.map((one) => resolver.tokenOf(one).slice(1));
    return `several records are named "${word}". Write ${tokens.join(" or ")}`;
  }
  const { record } = resolution;
  if (record.kind === "router" || isOwn || record.autoload || !resolver.requiresAutoload(record)) return record;
  return `${record.name} has no \`autoload.enabled: true\`. Add that, or turn off \`activation.requireAutoload\``;
}
