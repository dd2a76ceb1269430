// The globs of `paths`. Libraries turn a glob into a regular expression, which an author could make take minutes on
// every developer's machine and in the Worker. This takes at most the glob's length times the path's.
import { LIMITS } from "../limits.ts";

const MAX_ALTERNATIVES = 64;
const INNERMOST_CHOICE = /\{([^{}]*)\}|@\(([^()]*)\)/;
const WILDCARD = /[*?[]/;
const ANY_FILE = "*";

export const UNUSABLE_GLOB = `has a glob that is left out: it is empty, over ${LIMITS.globChars} characters, or has over \
${MAX_ALTERNATIVES} alternatives`;

/** Each alternative of `{a,b}` and `@(a|b)`, as its names in lower case. Nothing if there are too many. */
function expand(glob: string): string[][] {
  const pending = [glob.toLowerCase().replaceAll("\\", "/").replace(/^!/, "")];
  const plain: string[] = [];
  for (let one = pending.pop(); one !== undefined; one = pending.pop()) {
    const [choice, inBraces, inParentheses] = INNERMOST_CHOICE.exec(one) ?? [];
    if (choice === undefined) plain.push(one);
    else
      for (const part of inBraces?.split(",") ?? inParentheses!.split("|"))
        pending.push(one.replace(choice, () => part.trim()));
    if (plain.length + pending.length > MAX_ALTERNATIVES) return [];
  }
  // As in .gitignore, a glob with no slash matches at any depth, and one that matches a folder matches all in it.
  return plain
    .map((one) => {
      const names = one.split("/").filter((name) => name && name !== ".");
      return names.length > 0 ? [...(/\/./.test(one) ? [] : ["**"]), ...names] : [];
    })
    .filter(({ length }) => length > 0);
}

export const isUsableGlob = (glob: string): boolean => glob.length <= LIMITS.globChars && expand(glob).length > 0;

/** Whether each part matches one item, where `star` takes any number of them. It goes back to the last star only. */
function matchesAll(
  parts: string[],
  items: string[],
  star: string,
  test: (part: string, item: string) => boolean,
): boolean {
  let [part, item, lastStar, resumeAt] = [0, 0, -1, 0];
  while (item < items.length) {
    if (parts[part] === star) [lastStar, resumeAt] = [part++, item];
    else if (part < parts.length && test(parts[part]!, items[item]!)) [part, item] = [part + 1, item + 1];
    else if (lastStar >= 0) [part, item] = [lastStar + 1, ++resumeAt];
    else return false;
  }
  return parts.slice(part).every((one) => one === star);
}

function matchesCharacter(part: string, character: string): boolean {
  if (!part.startsWith("[") || part.length === 1) return part === "?" || part === character;
  const [, not, members = ""] = /^\[([!^])?(.*)\]$/s.exec(part)!;
  const isMember = [...members.matchAll(/(.)(?:-(.))?/gsu)].some(
    ([, from = "", to = from]) => from <= character && character <= to,
  );
  return isMember !== Boolean(not);
}

/** A name such as `[id]` also matches itself. */
function matchesName(glob: string, name: string): boolean {
  if (glob === name || !WILDCARD.test(glob)) return glob === name;
  if (glob.startsWith("*") && !WILDCARD.test(glob.slice(1))) return name.endsWith(glob.slice(1));
  return matchesAll(glob.match(/\[[^\]]+\]|./gsu) ?? [], [...name], "*", matchesCharacter);
}

/**
 * Tells whether any of the globs matches a path.
 *
 * @example globMatcher(["src/**\/*.{ts,tsx}"])("src/app/Page.tsx") // true
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const withContents = (parts: string[]) => (parts.at(-1)!.includes("*") ? parts : [...parts, "**"]);
  const alternatives = globs.flatMap(expand).map(withContents);
  return (path) => {
    const names = path.toLowerCase().split("/");
    return alternatives.some((parts) => matchesAll(parts, names, "**", matchesName));
  };
}

const extensionOf = (name = ""): string | undefined => /\.\w+$/.exec(name)?.[0];

/** What an index files a glob under, so that a file is tried only against those that could match it. */
export const keysOfGlob = (glob: string): string[] =>
  expand(glob).map((parts) => parts.findLast((part) => !WILDCARD.test(part)) ?? extensionOf(parts.at(-1)) ?? ANY_FILE);

export function keysOfFile(path: string): string[] {
  const names = path.toLowerCase().split("/");
  return [...names, ...names.flatMap((name) => extensionOf(name) ?? []), ANY_FILE];
}
