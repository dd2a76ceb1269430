import { messageOf } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { entryFileOf, findEntryFile, KINDS, type Kind } from "../../../shared/records/kinds.ts";
import { statOf } from "../../lib/files.ts";
import { below, folderAt, type Item, itemsIn, type Screen } from "./walk.ts";

export interface PathProblem {
  path: string;
  message: string;
}

export interface Discovery {
  found: { folder: Item; kind: Kind; entryPath: string; agentsFolder?: string; leafStamp?: number }[];
  /** Records, or folders that may hold some, which cannot be read. */
  unreadable: PathProblem[];
  /** Files that may have been meant as records. */
  warnings: PathProblem[];
}

export interface Scan {
  /** Deeper folders are passed over. */
  maxDepth?: number;
  /** So are folders with these names. */
  ignore?: string[];
}

/** Skills do hold other skills, but one under these folders is a sample or a template. */
const RESOURCE_FOLDER = /^(?:assets|examples?|fixtures|references?|resources|scripts|templates?|tests?)$/i;

const isAgentsFolder = ({ name, isFolder }: Item): boolean => isFolder && /^agents$/i.test(name);

/** A leaf is a skill's folder with nothing more to find in it. That holds until an item in it is added, removed or renamed. */
const isLeaf = (items: Item[]): boolean =>
  items.every(({ name, isFolder, isLink, fault }) => !isLink && !fault && (!isFolder || RESOURCE_FOLDER.test(name)));

/** A number, since a scan compares thousands and a string is slower to make. */
function stampOfFolder({ real }: Item): number | undefined {
  const stats = statOf(real);
  return stats && (stats.ino % 2 ** 32) + stats.mtimeMs + stats.ctimeMs;
}

/** By the path of a SKILL.md, the `leafStamp` that an earlier scan gave. A leaf that still has it is not listed again. */
export type KnownLeaves = (entryPath: string) => number | undefined;

/** Finds every record folder in a tree. */
export function discover(
  root: string,
  { screen, leaves, maxDepth = Infinity, ignore = [] }: Scan & { screen?: Screen; leaves?: KnownLeaves },
): Discovery {
  const result: Discovery = { found: [], unreadable: [], warnings: [] };
  const top = folderAt(root);
  const visited = new Set<string>();
  // Linked folders wait until the rest are done, so that a folder reached both ways is found under its own name.
  const starts = [{ folder: top, depth: 0, inRecord: false }];

  const report = (path: string, message: string) => result.unreadable.push({ path, message });

  function list(folder: Item, depth: number): Item[] {
    try {
      if (depth <= LIMITS.folderDepth) return itemsIn(folder, screen);
      report(folder.path, `It is over ${LIMITS.folderDepth} folders deep. Move it up.`);
    } catch (error) {
      report(folder.path, `The folder cannot be read (${messageOf(error)}).`);
    }
    return [];
  }

  function visit(folder: Item, depth: number, inRecord: boolean): void {
    if (visited.has(folder.real)) return;
    visited.add(folder.real);
    const [leafStamp, entryPath] = [leaves && stampOfFolder(folder), below(folder.path, "SKILL.md")];
    if (leafStamp && leafStamp === leaves?.(entryPath)) {
      result.found.push({ folder, kind: "skill", entryPath, leafStamp });
      return;
    }
    const items = list(folder, depth);
    const entry = findEntryFile(items.filter((item) => !item.isFolder).map((item) => item.name));
    // PROMPT.md is also a common file at the top of a repository, which must not be taken whole for a record.
    const isRecord = inRecord || (entry !== undefined && entry.kind !== "prompt");
    const foundBefore = result.found.length;
    let own: Discovery["found"][number] | undefined;
    for (const item of items) {
      if (item.name === entry?.file) {
        if (item.fault) report(item.path, item.fault);
        else own = { folder, kind: entry.kind, entryPath: item.path, agentsFolder: items.find(isAgentsFolder)?.path };
      } else if (item.fault) {
        if (!isRecord)
          (item.isFolder ? result.unreadable : result.warnings).push({ path: item.path, message: item.fault });
      } else if (item.isFolder) {
        if (depth >= maxDepth || ignore.includes(item.name) || (isRecord && RESOURCE_FOLDER.test(item.name))) continue;
        if (!item.isLink) visit(item, depth + 1, isRecord);
        else starts.push({ folder: item, depth: depth + 1, inRecord: isRecord });
      } else if (!isRecord) {
        const meant = KINDS.map(entryFileOf).find((file) => file.toLowerCase() === item.name.toLowerCase());
        if (meant) result.warnings.push({ path: item.path, message: `Rename it to ${meant} if it is a record.` });
      }
    }
    if (own?.kind === "prompt" && result.found.length > foundBefore) {
      result.warnings.push({
        path: own.entryPath,
        message: "It has other records under it. Give a Prompt its own folder.",
      });
    } else if (own) {
      if (own.entryPath === entryPath && isLeaf(items)) own.leafStamp = leafStamp;
      result.found.splice(foundBefore, 0, own);
    }
  }

  for (const { folder, depth, inRecord } of starts) visit(folder, depth, inRecord);
  return result;
}
