import { chunksIn, termsIn } from "../ranking/terms.ts";
import { TECHNOLOGIES, type Technology } from "./technologies.ts";

/** What is known of a project. It is plain data, so that it can be kept between events. */
export interface Project {
  /** By name, how much of the project each technology is, from 0 to 1. */
  technologies: Record<string, number>;
  /** The terms in the names of its dependencies. */
  dependencies: string[];
}

const indexBy = (keysOf: (one: Technology) => string[]) =>
  new Map(TECHNOLOGIES.flatMap((one) => keysOf(one).map((key) => [key, one] as const)));

const BY_WORD = indexBy(({ words }) => words);
const BY_NAME_PART = indexBy(({ words }) => words.map((word) => word.toLowerCase()));
const BY_FILE = indexBy(({ files }) => files);
/** They are in the names of packages of every kind, as in `@types/node`. */
const IN_ANY_PACKAGE = ["node", "js", "py", "go", "ts"];
const BY_PACKAGE = indexBy(({ words, packages }) =>
  [...words.map((word) => word.toLowerCase()), ...packages].filter((part) => !IN_ANY_PACKAGE.includes(part)),
);

/** A language that has this share of the source files is a main one. */
const MAIN_SHARE = 0.3;
const MAX_DEPENDENCY_TERMS = 1000;

export const technologyNamed = (name: string): Technology | undefined => BY_NAME_PART.get(name);

/** A technology, and all that it implies. */
export const withImplied = (one: Technology | undefined): Technology[] =>
  one ? [one, ...withImplied(technologyNamed(one.implies ?? ""))] : [];

const languageOf = (one: Technology) => withImplied(one).find(({ area }) => area === "language");

/** "Go" and "Spring" are technologies only with their capital, and not at the start of a sentence. */
export function technologiesIn(text: string): Set<Technology> {
  const found = new Set<Technology>();
  for (const chunk of chunksIn(text.replace(/\b(next|node|vue)\.js\b/gi, "$1js").replace(/\.net\b/gi, " dotnet"))) {
    const plain = BY_WORD.get(chunk.toLowerCase());
    const capitalized = BY_WORD.get(chunk);
    if (plain) found.add(plain);
    else if (capitalized && !found.has(capitalized) && new RegExp(`[\\w,] ${chunk}\\b`).test(text))
      found.add(capitalized);
  }
  return found;
}

export function technologiesOfFile(path: string): Technology[] {
  const parts = path.toLowerCase().split(/[\\/]/);
  const extension = /\.[^.]+$/.exec(parts.at(-1)!)?.[0] ?? "";
  return [...parts, extension].flatMap((part) => BY_FILE.get(part) ?? []);
}

/**
 * A project, from the paths of its files and the names of its dependencies.
 *
 * @example projectOf(["go.mod", "main.go"], ["github.com/jackc/pgx/v5"]).technologies // { golang: 1, postgres: 1 }
 */
export function projectOf(files: readonly string[], dependencies: readonly string[]): Project {
  const counts = new Map<Technology, number>();
  const ofFile = (path: string) => new Set(technologiesOfFile(path).flatMap((one) => [one, languageOf(one) ?? one]));
  for (const one of files.flatMap((path) => [...ofFile(path)])) counts.set(one, (counts.get(one) ?? 0) + 1);
  const sourceFiles = [...counts].reduce((sum, [{ area }, count]) => sum + (area === "language" ? count : 0), 0);

  const technologies: Project["technologies"] = {};
  const add = (found: Technology | undefined, share: number) => {
    for (const { name } of withImplied(found)) technologies[name] = Math.max(technologies[name] ?? 0, share);
  };
  for (const [one, count] of counts)
    if (one.area === "language") add(one, Math.min(1, count / sourceFiles / MAIN_SHARE));
  const named = dependencies.map((name) => name.toLowerCase());
  const used = named.flatMap((name) => [name, ...chunksIn(name)].flatMap((part) => BY_PACKAGE.get(part) ?? []));
  // A framework is as much of the project as its language is, so a Go service's docs site makes it no React project.
  for (const one of new Set([...counts.keys(), ...used])) {
    const language = languageOf(one);
    if (one !== language) add(one, technologies[language?.name ?? ""] ?? 1);
  }
  const terms = new Set(termsIn(named.join(" ")));
  return { technologies, dependencies: [...terms].slice(0, MAX_DEPENDENCY_TERMS) };
}
