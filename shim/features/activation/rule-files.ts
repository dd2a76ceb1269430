import { existsSync, readdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import type { Tags } from "yaml";
import type { ActiveRule } from "../../../shared/activation/resolver.ts";
import { rulesCarriedBy } from "../../../shared/activation/targets.ts";
import { isWithin } from "../../../shared/edits.ts";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { Rule } from "../../../shared/records/rules.ts";
import { compareText } from "../../../shared/text.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { stampAt } from "../../lib/files.ts";
import { flag } from "../../settings/fields.ts";
import { mappingOf, readLayer, withinFormat } from "../../settings/layer.ts";
import { homeOf } from "../../settings/places.ts";

export interface RuleSet {
  rules: ActiveRule[];
  problems: string[];
}

const parsed = new Map<string, { stamp: string; set: RuleSet }>();

/** So that `contains: 1.10` and `exact: 007` are matched as they are written. */
const withoutNumbers = (tags: Tags): Tags =>
  tags.filter((tag) => typeof tag !== "object" || !/:(?:int|float)$/.test(tag.tag));

/** Other keys are people's notes, but this one may have been meant to turn the rule off. */
const misspeltSwitchIn = (given: unknown): string | undefined =>
  Object.keys(mappingOf(given) ?? {}).find(
    (key) => key !== "enabled" && (isWithin(2, key.toLowerCase(), "enabled") || /^disabled?$/i.test(key)),
  );

/** A rule that is wrong costs only itself. */
async function readRuleFile(path: string): Promise<RuleSet> {
  const { values, problems } = withinFormat(await readLayer(path, path, undefined, withoutNumbers), "version", 1);
  const { data: isEnabled, error: badFlag } = flag.safeParse(values.enabled ?? true);
  if (badFlag) problems.push(`${path} is ignored: \`enabled\` must be true or false. Correct the file.`);
  if (!isEnabled || Object.keys(values).length === 0) return { rules: [], problems };
  const isMisspelt = (given: unknown, what: string) => {
    const key = misspeltSwitchIn(given);
    if (key) problems.push(`${what} is ignored: \`${key}\` is not a key of a rule. Did you mean \`enabled\`?`);
    return key !== undefined;
  };
  if (isMisspelt(values, path)) return { rules: [], problems };
  const stem = basename(path, extname(path));
  const listed = "rules" in values ? [values.rules ?? []].flat() : [values];
  const rules = listed.flatMap((given, at) => {
    if (isMisspelt(given, `${path}: rule ${at + 1}`)) return [];
    const { data, error } = Rule.required({ inject: true }).safeParse(given);
    if (error) problems.push(`${path}: rule ${at + 1} is ignored. ${describeIssue(error.issues[0]!)}.`);
    return data && data.enabled !== false
      ? { ...data, id: data.id ?? (listed.length > 1 ? `${stem}#${at + 1}` : stem), origin: path }
      : [];
  });
  return { rules, problems };
}

export const ruleRootsOf = ({ settings, invocation }: Workspace): string[] => [
  ...new Set([...settings.values.ruleRoots, ...[join(homeOf(invocation), "rules")].filter(existsSync)]),
];

/** The rules of the rule folders, then those that records carry. Only a file that has changed is parsed again. */
export async function rulesOf(workspace: Workspace): Promise<RuleSet> {
  const all: RuleSet = { rules: [], problems: [] };
  const { project, brought, values } = workspace.settings;
  const guard = project.guardOver(values.ruleRoots.filter((root) => brought.includes(root)));
  const mayRead = (path: string) => {
    const refusal = guard(path);
    if (refusal) all.problems.push(`${path}: ${refusal}`);
    return !refusal;
  };
  const paths = ruleRootsOf(workspace)
    .filter(mayRead)
    .flatMap((root) => {
      try {
        return readdirSync(root)
          .filter((name) => /^[^.].*\.(?:ya?ml|json)$/i.test(name))
          .map((name) => join(root, name));
      } catch (error) {
        all.problems.push(`${root}: ${messageOf(error).split(",")[0]}. Create it, or correct \`ruleRoots\`.`);
        return [];
      }
    });
  for (const path of paths.filter(mayRead).sort(compareText)) {
    const stamp = stampAt(path);
    if (parsed.get(path)?.stamp !== stamp) parsed.set(path, { stamp, set: await readRuleFile(path) });
    const { rules, problems } = parsed.get(path)!.set;
    all.rules.push(...rules);
    all.problems.push(...problems);
  }

  for (const record of workspace.catalog.records((row) => row.rules !== undefined, "rules"))
    all.rules.push(...rulesCarriedBy(record, record.source.id));
  return all;
}
