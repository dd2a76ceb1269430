// Repositories by their git remotes, and what a record's scope means in one.
import type { RepositoryScope } from "../api/scopes.ts";
import { SluiceError } from "../errors.ts";

/** Hosts that spell one repository differently over ssh and https. */
const RESPELLINGS: [RegExp, string][] = [
  [/^(?:www|ssh|altssh)\.(github\.com|gitlab\.com|bitbucket\.org)\//, "$1/"],
  [/^ssh\.dev\.azure\.com\/v3\//, "dev.azure.com/"],
  [/^(dev\.azure\.com\/.*)\/_git\//, "$1/"],
  [/^([^/]+\.[^/]+)\/scm\/(?=[^/]+\/)/, "$1/"],
];

/**
 * A remote's URL, or a pattern, in one spelling: with no scheme, credentials, port or `.git`, and in lower case.
 *
 * @example spellRepository("git@GitHub.com:Acme/API.git") // "github.com/acme/api"
 */
export function spellRepository(text: string): string {
  const given = text.trim().toLowerCase();
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//.test(given);
  const address = given.slice(hasScheme ? given.indexOf("//") + 2 : 0).replace(/^[^/]*@/, "");
  const [path = ""] = address.replace(hasScheme ? /^([^/:]*):\d*/ : /^([^/:]*):/, "$1/").split(/[?#]/);
  const parts = path.split("/").filter(Boolean);
  const plain = parts.join("/").replace(/\.git$/, "");
  return RESPELLINGS.reduce((name, [from, to]) => name.replace(from, to), plain);
}

/** `*` stands for any text. Each piece is looked for once, so no pattern can be slow. */
function fits(pattern: string, text: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

/** A pattern may leave out the host, and then fits on any, and under any ssh alias. */
const isAmong = (patterns: string[], repository: string): boolean =>
  patterns.some((one) => fits(one, repository) || fits(one, repository.slice(repository.indexOf("/") + 1)));

/** What the scopes of records come to in one place. */
export interface Scoping {
  /** The names that every conversation gets. */
  required: ReadonlySet<string>;
  /** By name, the records that are only for other repositories. */
  elsewhere: ReadonlyMap<string, RepositoryScope>;
}

/** `remotes` are those of one checkout, and none outside any. A requirement outranks a limit. */
export function scopingIn(scopes: readonly RepositoryScope[], remotes: string[]): Scoping {
  const repositories = remotes.map(spellRepository);
  const holds = (patterns: string[]) => repositories.some((one) => isAmong(patterns, one));
  const [required, elsewhere] = [new Set<string>(), new Map<string, RepositoryScope>()];
  for (const scope of scopes) {
    if (holds(scope.requiredIn)) required.add(scope.name);
    else if (scope.onlyIn.length > 0 && !holds(scope.onlyIn)) elsewhere.set(scope.name, scope);
  }
  return { required, elsewhere };
}

/** It names the record's repositories and never this one, since the model is told too. */
export function whyElsewhere({ elsewhere }: Scoping, name: string): SluiceError | undefined {
  const scope = elsewhere.get(name);
  return (
    scope && new SluiceError("forbidden", `The team keeps ${name} to other repositories: ${scope.onlyIn.join(", ")}.`)
  );
}
