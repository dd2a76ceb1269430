import { posix } from "node:path";
import type { Scope } from "../../../shared/api/subscriptions.ts";
import { globMatcher } from "../../../shared/records/globs.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { Warning } from "./survey.ts";

type Verdict = "include" | "exclude";

export const EXCLUDED = "--exclude names it.";

export const leftOut = (path: string, why: string): Warning => ({
  path,
  message: `The record is left out. ${why}`,
  isLeftOut: true,
});

/** For a record that Sluice, and not the user, chose to leave out. */
export const setAside = (path: string, why: string): Warning =>
  leftOut(path, `${why} To publish it, name its folder, or give that to --include.`);

/** What the user chose with `--path`, `--include` and `--exclude`. */
export class Filter {
  /** The subfolder to look in. */
  readonly path: string;
  readonly #rules: { verdict: Verdict; pattern: string; matches(path: string): boolean; isUsed?: boolean }[];

  constructor({ path = ".", include = [], exclude = [] }: Scope = {}) {
    this.path = path;
    const ruleOf = (verdict: Verdict) => (pattern: string) => ({ verdict, pattern, matches: globMatcher([pattern]) });
    this.#rules = [...exclude.map(ruleOf("exclude")), ...include.map(ruleOf("include"))];
  }

  /** For a path from the top of the tree. The pattern that names its deepest part decides, and in a tie it is excluded. */
  ofPath(path: string): Verdict | undefined {
    if (this.#rules.length === 0) return undefined;
    const parts = path.split("/");
    const steps = parts.map((_, at) => parts.slice(0, at + 1).join("/"));
    let best: { verdict?: Verdict; depth: number } = { depth: -1 };
    for (const rule of this.#rules) {
      const depth = steps.findIndex((step) => rule.matches(step) || rule.matches(posix.relative(this.path, step)));
      if (depth >= 0) rule.isUsed = true;
      if (depth > best.depth) best = { verdict: rule.verdict, depth };
    }
    return best.verdict;
  }

  ofName(name: string): Verdict | undefined {
    const rules = this.#rules.filter(({ pattern }) => !/[/*?]/.test(pattern) && foldName(pattern) === name);
    for (const rule of rules) rule.isUsed = true;
    return rules[0]?.verdict;
  }

  /** A slip in a pattern would otherwise publish, unnoticed, what it was to keep out. */
  unmatched(): Warning[] {
    return this.#rules
      .filter(({ isUsed }) => !isUsed)
      .map(({ verdict, pattern }) => ({ path: `--${verdict} ${pattern}`, message: "It matches nothing." }));
  }
}
