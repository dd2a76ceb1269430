// Which of the records in a tree are its own, as opposed to fixtures, samples, retired copies and other checkouts.
import { basename, dirname, join, relative, sep } from "node:path";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { Discovery } from "../../catalog/local/discover.ts";
import { isSampleName, isSecondary, isTrialsName, whyAside } from "../../catalog/local/folder-roles.ts";
import type { Item, Screen } from "../../catalog/local/walk.ts";
import { isInside } from "../../lib/files.ts";
import { repositoriesOver } from "../../lib/git.ts";
import { askCheckout, isWorktree, placesIn, slashed, WORKTREE } from "./checkout.ts";
import { EXCLUDED, type Filter, leftOut, setAside } from "./filter.ts";
import { Plugins } from "./plugins.ts";
import type { Candidate, Warning } from "./survey.ts";

export const INTERNAL = "Its front matter has `metadata.internal`.";
const NOT_CHECKED_OUT =
  "The submodule is not checked out, so its files are left out. Run `git submodule update --init --recursive`.";

type Found = Discovery["found"][number];

/** `start` is where the search began: `top`, or the subfolder that the filter names. */
export async function belongingIn(top: Item, start: Item, found: Found[], filter: Filter, includeIgnored = false) {
  const entryOf = ({ folder, entryPath }: Found) => join(folder.real, basename(entryPath));
  const entries = found.map(entryOf).filter((entry) => isInside(start.real, entry));
  const checkout = includeIgnored ? undefined : await askCheckout(start.real, entries);
  const plugins = new Plugins(start.real, repositoriesOver(top.real)[0]);
  const placeOf = await placesIn(top.real);

  const verdictOn = (path: string) => filter.ofPath(slashed(top.path, path));
  const foldersTo = (folder: string, from = start.path) => relative(from, folder).split(sep).filter(Boolean);
  const keepsSkillsAtTop = found.some(({ folder }) => foldersTo(folder.path)[0] === "skills");
  function whyByPath(folder: string, from?: string): string | undefined {
    const folders = foldersTo(folder, from);
    const isTrial = keepsSkillsAtTop && folders.length > 1 && isTrialsName(folders[0]!);
    return isTrial ? `${folders[0]} is a folder for tests.` : whyAside([start.name, ...folders]);
  }
  const isAmongSkills = (folder: string) => [start.name, ...foldersTo(dirname(folder))].includes("skills");
  const hasSkillsFolder = found.some(({ folder }) => folder.real !== start.real && isAmongSkills(folder.path));

  /** A manifest speaks for what is below it, so a fixture that has one is still a fixture. */
  function isShipped({ name, real }: Item): boolean {
    if (plugins.of(real).length === 0) return false;
    // To name a folder of skills is not to vouch for the `_template` or the `ship.bak` in it.
    const isPlain = !whyAside(["", name]) && !isSampleName(name) && !isSecondary([name]);
    return [real, ...(isPlain ? [dirname(real)] : [])]
      .flatMap((folder) => plugins.namersOf(folder))
      .some((owner) => isInside(owner, start.real) || !whyByPath(join(owner, "skills", "any"), start.real));
  }

  return {
    /** Keeps excluded files and other worktrees out of a record. */
    screen: (({ path, real, isFolder }) => {
      if (verdictOn(path) === "exclude") return EXCLUDED;
      return isFolder && checkout && isWorktree(real) ? WORKTREE : undefined;
    }) satisfies Screen,

    /** Whether a fault at this path matters to the publish. */
    concerns: (path: string): boolean => {
      const verdict = verdictOn(path);
      return verdict ? verdict === "include" : !whyByPath(findEntryFile([basename(path)]) ? dirname(path) : path);
    },

    /** The line that lists a record as left out, if it is. `read` is given once it has been read, or has failed to be. */
    omission(one: Found, read?: { candidate?: Candidate }): Warning | undefined {
      const { folder, entryPath } = one;
      const { name, isInternal } = read?.candidate ?? {};
      const verdict = (name && filter.ofName(name)) || verdictOn(entryPath);
      if (verdict) return verdict === "exclude" ? leftOut(entryPath, EXCLUDED) : undefined;
      if (folder.real === start.real) return undefined;
      // A real skill may be named `templates`, but then it says so, and stands among the others.
      const isBlank =
        read &&
        isSampleName(folder.name) &&
        (name !== foldName(folder.name) || (hasSkillsFolder && !isAmongSkills(folder.path)));
      const byPath = whyByPath(folder.path) ?? (isBlank && "It is an example or a template.");
      const why = checkout?.foreign.get(entryOf(one)) ?? (isInternal ? INTERNAL : !isShipped(folder) && byPath);
      return why ? setAside(entryPath, why) : undefined;
    },

    /** What its place in the tree adds to a record. */
    provenanceOf({ folder }: Found): Pick<Candidate, "origin" | "isSecondary"> {
      const names = plugins.of(folder.real);
      return {
        origin: { ...placeOf(folder.real), version: "", plugins: names.length > 0 ? names : undefined },
        isSecondary: isSecondary(foldersTo(folder.path)) && !isShipped(folder),
      };
    },

    pluginAt: (folder: string): string | undefined => plugins.of(folder)[0],

    /** About the tree itself. Those of manifests are known only once the records have been looked at. */
    warnings: (): Warning[] =>
      [...(checkout?.absent ?? []).map((path) => ({ path, message: NOT_CHECKED_OUT })), ...plugins.warnings]
        .filter(({ path }) => isInside(start.real, path))
        .map((one) => ({ ...one, path: join(start.path, relative(start.real, one.path)) })),
  };
}
