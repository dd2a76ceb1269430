// What a prompt asks to have loaded, before anything is fetched.

import { blankCode } from "../../../shared/blank-code.ts";
import { shortToken } from "../../catalog/lookup.ts";
import type { CatalogRecord, Wanted } from "../../catalog/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Reference } from "./references.ts";
import { objectionToName, resolveReferences } from "./resolve.ts";
import { rulesOf } from "./rules/files.ts";
import { matchRules, nameInPhrase } from "./rules/match.ts";
import { targetOf } from "./rules/targets.ts";

export interface Request {
  record: CatalogRecord;
  version?: Wanted["version"];
  /** The token, or a rule's target. */
  query: string;
  /** Empty when the user named it. */
  ruleIds: string[];
}

export interface Failure {
  query: string;
  reason: string;
  /** Whether the prompt must not go without it. */
  blocks: boolean;
  choices?: CatalogRecord[];
}

export interface Requests {
  requests: Request[];
  failures: Failure[];
  /** For the user, once each. */
  warnings: string[];
  /** The prompt without its references. */
  prose: string;
}

const CHOICES_SHOWN = 8;

export const whyOf = ({ query, ruleIds }: Request): string =>
  ruleIds.length > 0 ? `by the rule ${ruleIds.join(", ")}` : `named with ${query}`;

function addNamed(all: Requests, prompt: string, { catalog }: Workspace, references: Reference[]): void {
  const { named, prose } = resolveReferences(prompt, catalog, references);
  all.prose = prose;
  for (const { reference, resolution } of named) {
    const query = reference.text;
    if (resolution.outcome === "found") {
      const { record, shadowed } = resolution;
      all.requests.push({ record, version: reference.version, query, ruleIds: [] });
      if (shadowed)
        all.warnings.push(
          `$${record.name} is your own ${record.location}. The team's is ${shortToken(catalog, shadowed)}.`,
        );
    } else if (resolution.outcome === "ambiguous") {
      const { choices } = resolution;
      const tokens = choices.slice(0, CHOICES_SHOWN).map((choice) => shortToken(catalog, choice));
      all.failures.push({ query, choices, blocks: true, reason: `It is ambiguous. Write ${tokens.join(" or ")}.` });
    } else {
      const objection = objectionToName(reference, catalog);
      const blocks = objection?.code === "unauthorized";
      all.failures.push({ query, blocks, reason: objection?.message ?? "It is no longer available." });
    }
  }
}

async function addByRules(all: Requests, prompt: string, workspace: Workspace): Promise<void> {
  const add = (record: CatalogRecord, query: string, ruleId: string) => {
    const earlier = all.requests.find(
      (one) => one.record.name === record.name && one.record.location === record.location,
    );
    if (!earlier) all.requests.push({ record, query, ruleIds: [ruleId] });
    else if (earlier.ruleIds.length > 0) earlier.ruleIds.push(ruleId);
  };
  const { rules, problems } = await rulesOf(workspace);
  const { fired, tooSlow } = await matchRules(rules, rules.length > 0 ? blankCode(prompt).replaceAll("\\$", "  ") : "");
  all.warnings.push(
    ...problems,
    ...tooSlow.map(
      ({ id, origin }) => `${origin}: the rule ${id} took too long, and was skipped. Simplify its pattern.`,
    ),
  );
  for (const { id, origin, inject, isOwn } of fired) {
    for (const query of inject) {
      const target = targetOf(query, workspace, isOwn);
      if (typeof target === "string") all.warnings.push(`${origin}: the rule ${id} matched, but ${target}.`);
      else add(target, query, id);
    }
  }
  const phrase = nameInPhrase(prompt);
  const target = phrase && targetOf(phrase, workspace);
  if (phrase && typeof target === "object") add(target, phrase, "use-skill");
}

export async function requestsOf(prompt: string, workspace: Workspace, references: Reference[]): Promise<Requests> {
  const all: Requests = { requests: [], failures: [], warnings: [], prose: prompt };
  addNamed(all, prompt, workspace, references);
  await addByRules(all, prompt, workspace);
  return all;
}
