// What the index covers: the working directory, and nothing that only seems to be in it.
import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { entryFileOf, KINDS } from "../../../shared/records/kinds.ts";
import { isInside, readText, tryOr } from "../../lib/files.ts";
import { foldersUp, repositoriesOver } from "../../lib/git.ts";

const PROJECT_MARKERS = [
  "package.json",
  "Cargo.toml",
  "go.mod",
  "pyproject.toml",
  "pom.xml",
  "build.gradle",
  "Gemfile",
  "composer.json",
  "deno.json",
  "CMakeLists.txt",
  "mix.exs",
];
/** Nothing in these, or under a name that starts with a dot, is indexed. */
const NOT_SOURCE_FOLDERS = new Set([
  "node_modules",
  "dist",
  "build",
  "target",
  "out",
  "coverage",
  "vendor",
  "tmp",
  "logs",
  "venv",
  "site-packages",
  "generated",
]);
/** Any other file may be a log, a dump or a scratch file. */
const SOURCE_FILE =
  /(?<!\.min|[-.]lock)\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|rb|go|rs|java|kts?|scala|swift|[ch](?:pp|xx)?|cc|cs|mm?|php|lua|dart|exs?|erl|hs|ml|clj|zig|r|jl|pl|sh|sql|html|s?css|mdx?|json|ya?ml|toml|tf|proto|graphql)$/i;

/** Both a linked worktree and a submodule have a `.git` file, and only the worktree's names a folder with `commondir`. */
function isWorktreeTop(folder: string): boolean {
  const gitdir = /^gitdir: *(.+?)\s*$/m.exec(tryOr(() => readText(join(folder, ".git")), ""))?.[1];
  return gitdir !== undefined && existsSync(join(resolve(folder, gitdir), "commondir"));
}

/** A skill says how its own files are to be used. */
const isSkillFolder = (folder: string): boolean => KINDS.some((kind) => existsSync(join(folder, entryFileOf(kind))));

const gitTopOf = (cwd: string): string | undefined => repositoriesOver(realpathSync(cwd))[0];

export const isInLinkedWorktree = (cwd: string): boolean => isWorktreeTop(gitTopOf(cwd) ?? cwd);

export const isProject = (cwd: string): boolean =>
  gitTopOf(cwd) !== undefined || PROJECT_MARKERS.some((name) => existsSync(join(cwd, name)));

/** Linux opens no longer one, and each folder on the way is looked up. */
const MAX_PATH_CHARS = 4096;

export type Place = "file" | "folder" | "new";

/** What a path is, if it is certainly the indexed project's source. */
export function placeOf(path: string, cwd: string): Place | undefined {
  if (path.length > MAX_PATH_CHARS) return undefined;
  if (!path || /^~|^\w+:\/\//.test(path) || path.split(/[\\/]/).includes("..")) return undefined;
  try {
    const [root, full] = [realpathSync(cwd), resolve(cwd, path)];
    const existing = foldersUp(full).find((at) => lstatSync(at, { throwIfNoEntry: false }))!;
    const real = join(realpathSync(existing), relative(existing, full));
    if (!isInside(root, real)) return undefined;
    if (
      relative(root, real)
        .split(sep)
        .some((part) => part.startsWith(".") || NOT_SOURCE_FOLDERS.has(part))
    )
      return undefined;
    if (foldersUp(real).some((at) => at.length > root.length && (isWorktreeTop(at) || isSkillFolder(at))))
      return undefined;
    const stats = existing === full ? statSync(real) : undefined;
    if (stats?.isDirectory()) return "folder";
    if (!SOURCE_FILE.test(real)) return undefined;
    return stats ? (stats.isFile() ? "file" : undefined) : "new";
  } catch {
    return undefined;
  }
}
