import { existsSync } from "node:fs";
import { basename, dirname, extname, join, relative, sep } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { pathsIn } from "../../lib/leftovers.ts";
import type { Guard } from "../../settings/project.ts";
import { type Discovery, discover, type KnownLeaves, type PathProblem, type Scan } from "./discover.ts";
import { whyAside } from "./folder-roles.ts";
import type { LocalEntry } from "./row.ts";
import type { Screen } from "./walk.ts";

/** How a local source learns which entry files it has. */
export interface Finder {
  origin: string;
  /** The largest entry file that the user wants read. */
  maxBytes?: number;
  /** An earlier group keeps a name that a later one claims too. */
  find(guard?: Guard, leaves?: KnownLeaves): { groups: LocalEntry[][]; problems: PathProblem[] };
  /** Whether `find` is known to have a new answer, where that is cheap to tell. */
  hasChanged?(): boolean;
}

/** In a folder that has passed a guard, only a link can lead where the guard would refuse. */
export const screenOf =
  (guard: Guard): Screen =>
  ({ isLink, path }) =>
    isLink ? guard(path) : undefined;

/** A retired copy or a fixture would make the name of the skill in use ambiguous. By itself, it is the user's to load. */
function withoutStaleCopies(root: string, found: Discovery["found"]): Discovery["found"] {
  const byFolder = Map.groupBy(found, ({ folder }) => folder.name);
  const isAside = ({ folder }: (typeof found)[number]) =>
    whyAside([basename(root), ...relative(root, folder.path).split(sep)]) !== undefined;
  return found.filter((one) => {
    const namesakes = byFolder.get(one.folder.name)!;
    return namesakes.length === 1 || !isAside(one) || namesakes.every(isAside);
  });
}

export const inFolders = (
  roots: string[],
  { maxSkillBytes, ...scan }: Scan & { maxSkillBytes?: number } = {},
): Finder => ({
  origin: roots.join(", "),
  maxBytes: maxSkillBytes,
  find(guard, leaves) {
    const problems: PathProblem[] = [];
    const groups = roots.map((root) => {
      const refusal = guard?.(root);
      if (refusal) {
        problems.push({ path: root, message: refusal });
        return [];
      }
      try {
        const { found, unreadable } = discover(root, { screen: guard && screenOf(guard), leaves, ...scan });
        problems.push(...unreadable);
        return withoutStaleCopies(root, found).map(({ folder, kind, entryPath, agentsFolder, leafStamp }) => ({
          path: entryPath,
          kind,
          folderName: folder.name,
          agentsFolder,
          leafStamp,
        }));
      } catch (error) {
        problems.push({ path: root, message: `${messageOf(error).split(",")[0]}. Create it, or correct the setting.` });
        return [];
      }
    });
    return { groups, problems };
  },
});

const entryAt = (path: string): LocalEntry =>
  findEntryFile([basename(path)])
    ? { path, kind: "skill", folderName: basename(dirname(path)), agentsFolder: `${dirname(path)}${sep}agents` }
    : { path, kind: "skill", folderName: basename(path, extname(path)) };

/** For a folder of our own, which needs no search: each skill is a folder directly in it. */
export const inPlainFolder = (root: string): Finder => ({
  origin: root,
  find() {
    const paths = pathsIn(root).map((folder) => join(folder, "SKILL.md"));
    return { groups: [paths.filter(existsSync).map(entryAt)], problems: [] };
  },
});

/** The skills that the host found by its own rules, which on Pi include loose `.md` files. */
export function amongHostSkills(hostName: string, listPaths: () => string[]): Finder {
  let paths: string[] = [];
  return {
    origin: `${hostName}'s own skills`,
    find() {
      paths = listPaths();
      return { groups: [paths.map(entryAt)], problems: [] };
    },
    hasChanged() {
      const now = listPaths();
      return now.length !== paths.length || now.some((path, at) => path !== paths[at]);
    },
  };
}
