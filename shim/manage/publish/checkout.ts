// What git says of a tree, besides what it ignores. All paths are real ones.
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { sha256 } from "../../../shared/digest.ts";
import { withoutCredentials } from "../../../shared/records/places.ts";
import { isInside, readText } from "../../lib/files.ts";
import { lstatOf } from "../../lib/folders.ts";
import { foldersUp, repositoriesOver } from "../../lib/git.ts";
import { namesIn } from "../../lib/leftovers.ts";
import { askGit } from "./ask-git.ts";

export const WORKTREE = "It is in another worktree.";
const NESTED = "It is in a repository of its own, which is no submodule of the one around it.";
const EXPORT_IGNORED = "Git marks it export-ignore.";

export const slashed = (from: string, path: string): string => relative(from, path).replaceAll(sep, "/");

export function isWorktree(folder: string): boolean {
  const marker = join(folder, ".git");
  return lstatOf(marker)?.isFile() === true && /[\\/]worktrees[\\/][^\\/]+\s*$/.test(readText(marker));
}

/** What a repository tracks under a folder. */
export async function indexUnder(repository: string, folder: string) {
  const args = ["ls-files", "-z", "--stage", "--", relative(repository, folder) || "."];
  const rows = (await askGit(repository, args)) ?? [];
  const links = rows.filter((row) => row.startsWith("160000 "));
  const submodules = new Set(links.map((row) => resolve(repository, row.slice(row.indexOf("\t") + 1))));
  return { isTracked: rows.length > 0, submodules };
}

export const isCheckedOut = (submodule: string): boolean => namesIn(submodule).some((name) => name !== ".git");

/** Those of the entry files that `git archive` would leave out, unless it would leave out `tree` whole. */
async function exportIgnored(repository: string, tree: string, entries: string[]): Promise<string[]> {
  const stepsTo = (entry: string) => [
    slashed(repository, entry),
    ...foldersUp(dirname(entry), tree)
      .filter((folder) => folder !== tree && folder !== repository)
      .map((folder) => `${slashed(repository, folder)}/`),
  ];
  const anything = slashed(repository, join(tree, "any", "SKILL.md"));
  const input = [...new Set([anything, ...entries.flatMap(stepsTo)])].join("\0");
  const fields = (await askGit(repository, ["check-attr", "-z", "--stdin", "export-ignore"], { input })) ?? [];
  const marked = new Set(fields.filter((_, at) => at % 3 === 0 && fields[at + 2] === "set"));
  if (marked.has(anything)) return [];
  return entries.filter((entry) => dirname(entry) !== tree && stepsTo(entry).some((step) => marked.has(step)));
}

/** By entry file, why git does not count it as part of the tree; and the submodules whose files are not there. */
export async function askCheckout(tree: string, entries: string[]) {
  const foreign = new Map<string, string>();
  const absent: string[] = [];
  const folders = new Set(entries.flatMap((entry) => foldersUp(dirname(entry), tree)));
  const nested = [...folders].filter((folder) => folder !== tree && existsSync(join(folder, ".git")));
  const outerOf = (folder: string) => repositoriesOver(dirname(folder))[0];
  const innerOf = Map.groupBy(nested, outerOf);

  async function visit(repository: string | undefined, top: string, within: string[]): Promise<void> {
    const index = repository ? await indexUnder(repository, top) : undefined;
    const submodules = [...(index?.submodules ?? [])].filter((one) => isInside(top, one));
    absent.push(...submodules.filter((one) => !isCheckedOut(one)));
    if (repository)
      for (const entry of await exportIgnored(repository, top, within)) foreign.set(entry, EXPORT_IGNORED);
    // A repository that has nothing here, such as one of dotfiles around a folder of clones, has no say.
    const hasSay = index && (index.isTracked || repository === top);
    for (const inner of new Set([...(innerOf.get(repository) ?? []), ...submodules.filter(isCheckedOut)])) {
      const own = within.filter((entry) => isInside(inner, entry));
      const why = isWorktree(inner) ? WORKTREE : hasSay && !index.submodules.has(inner) && NESTED;
      if (why) for (const entry of own) foreign.set(entry, why);
      else await visit(inner, inner, own);
    }
  }
  await visit(repositoriesOver(tree)[0], tree, entries);
  return { foreign, absent };
}

type Place = { location: string; home?: string };

/** `home` is the same whoever is logged in to Sluice, and says nothing of the user or the machine. */
function fromHome(path: string): Place {
  if (!isInside(homedir(), path)) return { location: path };
  const { ino, birthtimeMs } = statSync(homedir());
  return { location: `~/${slashed(homedir(), path)}`, home: sha256(`${ino} ${birthtimeMs}`).slice(0, 16) };
}

/** Tells where each folder of a tree comes from, in words that are the same for every clone of its repository. */
export async function placesIn(tree: string): Promise<(folder: string) => Place & { ref: string }> {
  const [repository] = repositoriesOver(tree);
  if (!repository) return (folder) => ({ ...fromHome(folder), ref: "." });
  const [url] = (await askGit(repository, ["config", "-z", "remote.origin.url"]).catch(() => undefined)) ?? [];
  const place = url ? { location: withoutCredentials(url) } : fromHome(repository);
  return (folder) => ({ ...place, ref: slashed(repository, folder) || "." });
}
