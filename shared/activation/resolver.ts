import type { SluiceError } from "../errors.ts";
import type { Kind } from "../records/kinds.ts";
import type { Pattern, Rule } from "../records/rules.ts";

/** Which record is asked for, as in `$name@namespace@3`. */
export interface Specifier {
  name: string;
  /** What stood before the colon of `plugin:skill`. `name` has both parts. */
  plugin?: string;
  /** A source's namespace or id, or the name of a mirror. */
  namespace?: string;
  /** What the record keeps when it is renamed. */
  id?: string;
  version?: number | "latest";
  kind?: Kind;
}

/** What activation needs to know of a record. */
export interface Loadable {
  name: string;
  kind: Kind;
  autoload?: boolean;
  /** Where its files are. With the name, it tells one record from another. */
  location: string;
}

export type Resolution<R> =
  { outcome: "unknown" } | { outcome: "ambiguous"; choices: R[] } | { outcome: "found"; record: R; shadowed?: R };

export interface ActiveRule extends Rule {
  id: string;
  inject: string[];
  /** Its file, or the token of the record that carries it. */
  origin: string;
  /** Whether a record carries it to load itself, which needs no `autoload.enabled`. */
  isOwn?: boolean;
}

/** Whether each pattern matches the text. It must end soon whatever the patterns are, so some may have no answer. */
export type PatternTester = (patterns: Pattern[], text: string) => Promise<Map<Pattern, boolean>>;

/** A catalog, as far as deciding what a prompt loads goes. The shim has one over its sources, the Worker over its store. */
export interface Resolver<R extends Loadable> {
  resolve(specifier: Specifier): Resolution<R>;
  /** The shortest token that means this record. */
  tokenOf(record: R): string;
  /** Why a name that once resolved no longer does. */
  whyMissing(specifier: Specifier): SluiceError | undefined;
  /** Whether a rule or a phrase may load this skill only if it has `autoload.enabled`. */
  requiresAutoload(record: R): boolean;
  testPatterns: PatternTester;
}
