// What a prompt asks to have loaded, before anything is fetched.
import { blankCode } from "../blank-code.ts";
import { failureOf, messageOf, SluiceError } from "../errors.ts";
import { matchRules, nameInPhrase } from "./match.ts";
import { beforeUnspacedProse, type Reference } from "./references.ts";
import type { ActiveRule, Loadable, Resolution, Resolver, Specifier } from "./resolver.ts";
import { targetOf } from "./targets.ts";

export interface LoadRequest<R> {
  record: R;
  version?: Specifier["version"];
  /** The token, or a rule's target. */
  query: string;
  /** Empty when the user named it. */
  ruleIds: string[];
  isRequired?: boolean;
}

export interface LoadFailure<R = unknown> {
  query: string;
  reason: string;
  /** Whether the prompt must not go without it. */
  blocks: boolean;
  choices?: R[];
}

export interface Requests<R> {
  requests: LoadRequest<R>[];
  failures: LoadFailure<R>[];
  /** For the user, once each. */
  warnings: string[];
  /** The tokens that name nothing, and stay text. */
  unknown: Reference[];
  /** Those with a pattern that got no answer. */
  skippedRules: ActiveRule[];
  /** The prompt without its references. */
  prose: string;
}

const CHOICES_SHOWN = 8;

export function whyOf({ query, ruleIds, isRequired }: LoadRequest<unknown>): string {
  if (isRequired) return "required in this repository";
  return ruleIds.length > 0 ? `by the rule ${ruleIds.join(", ")}` : `named with ${query}`;
}

/** For a record that the repository requires. It is counted and logged as a rule's is. */
export const requirementOf = <R extends Loadable>(record: R): LoadRequest<R> => ({
  record,
  query: record.name,
  ruleIds: ["required"],
  isRequired: true,
});

/** For a record that could not be opened. Trying again may help unless it is gone, and a rule never stops a prompt. */
export function failureToLoad({ query, ruleIds }: LoadRequest<unknown>, error: unknown): LoadFailure<never> {
  const { code, message } = failureOf(error);
  return { query, blocks: code !== "not_found" && code !== "revoked" && ruleIds.length === 0, reason: message };
}

/** For a pinned version that could not be had. The record is there, so a missing number is a slip to be corrected. */
export const pinError = (error: unknown): unknown =>
  failureOf(error).code === "not_found" ? new SluiceError("invalid_request", messageOf(error)) : error;

function without(prompt: string, references: Reference[]): string {
  const ends = [0, ...references.map(({ start, text }) => start + text.length)];
  return ends.map((end, at) => prompt.slice(end, references[at]?.start)).join(" ");
}

/** Nothing for a word that names no record and was not clearly meant to, since that is plain text. */
function meaningOf<R extends Loadable>(typed: Reference, resolver: Resolver<R>) {
  const resolved = (reference: Reference) => ({ reference, resolution: resolver.resolve(reference) });
  const isKnown = ({ resolution }: ReturnType<typeof resolved>) => resolution.outcome !== "unknown";
  const asTyped = resolved(typed);
  const found = isKnown(asTyped) ? asTyped : beforeUnspacedProse(typed).map(resolved).find(isKnown);
  return found ?? (typed.id || typed.version || resolver.whyMissing(typed) ? asTyped : undefined);
}

function addNamed<R extends Loadable>(
  all: Requests<R>,
  { reference, resolution }: { reference: Reference; resolution: Resolution<R> },
  resolver: Resolver<R>,
): void {
  const query = reference.text;
  if (resolution.outcome === "found") {
    const { record, shadowed } = resolution;
    all.requests.push({ record, version: reference.version, query, ruleIds: [] });
    if (shadowed)
      all.warnings.push(`$${record.name} is your own ${record.location}. The team's is ${resolver.tokenOf(shadowed)}.`);
  } else if (resolution.outcome === "ambiguous") {
    const { choices } = resolution;
    const tokens = choices.slice(0, CHOICES_SHOWN).map((choice) => resolver.tokenOf(choice));
    all.failures.push({ query, choices, blocks: true, reason: `It is ambiguous. Write ${tokens.join(" or ")}.` });
  } else {
    const { code, message = "It is no longer available." } = resolver.whyMissing(reference) ?? {};
    all.failures.push({ query, blocks: code === "unauthorized", reason: message });
  }
}

function addByRule<R extends Loadable>({ requests }: Requests<R>, record: R, query: string, ruleId: string): void {
  const earlier = requests.find((one) => one.record.name === record.name && one.record.location === record.location);
  if (!earlier) requests.push({ record, query, ruleIds: [ruleId] });
  else if (earlier.ruleIds.length > 0) earlier.ruleIds.push(ruleId);
}

/**
 * What a prompt loads: by its references, then by the rules that it fires, then by a phrase such as "use the pdf skill".
 *
 * @example await requestsOf(prompt, findReferences(prompt), rules, resolver)
 */
export async function requestsOf<R extends Loadable>(
  prompt: string,
  references: Reference[],
  rules: ActiveRule[],
  resolver: Resolver<R>,
): Promise<Requests<R>> {
  const distinct = new Map(references.map((typed) => [typed.text, typed]));
  const meanings = new Map(distinct.values().map((typed) => [typed.text, meaningOf(typed, resolver)]));
  const spans = references.flatMap(({ text, start }) => {
    const reference = meanings.get(text)?.reference;
    return reference ? { ...reference, start } : [];
  });
  const text = rules.length > 0 ? blankCode(prompt).replaceAll("\\$", "  ") : "";
  const { fired, skipped } = await matchRules(rules, text, resolver.testPatterns);

  const unknown = [...distinct.values()].filter(({ text }) => !meanings.get(text));
  const prose = without(prompt, spans);
  const all: Requests<R> = { requests: [], failures: [], warnings: [], unknown, skippedRules: skipped, prose };
  for (const meaning of meanings.values()) if (meaning) addNamed(all, meaning, resolver);
  for (const { id, origin, inject, isOwn } of fired) {
    for (const query of inject) {
      const target = targetOf(query, resolver, isOwn);
      if (typeof target === "string") all.warnings.push(`${origin}: the rule ${id} matched, but ${target}.`);
      else addByRule(all, target, query, id);
    }
  }
  const phrase = nameInPhrase(prompt);
  const target = phrase && targetOf(phrase, resolver);
  if (phrase && typeof target === "object") addByRule(all, target, phrase, "use-skill");
  return all;
}
