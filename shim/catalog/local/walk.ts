import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, normalize, resolve, sep } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { compareText } from "../../../shared/text.ts";
import { isInside } from "../../lib/files.ts";
import { isPrivate } from "../../lib/private-files.ts";

export interface Item {
  name: string;
  /** As the user would find it, through any links. */
  path: string;
  /** Its name in its folder's real path, which for a link is not where it leads. */
  place: string;
  real: string;
  isFolder: boolean;
  isLink?: boolean;
  /** Why it must not be read. */
  fault?: string;
}

/** Says why a readable item must not be read, if it must not. */
export type Screen = (item: Item) => string | undefined;

export const NOT_PLAIN = "It is not a plain file.";

const TOOL_LEFTOVERS = new Set([
  ".git",
  "node_modules",
  "__pycache__",
  ".venv",
  "site-packages",
  ".ds_store",
  "thumbs.db",
]);

export const isToolLeftover = (name: string): boolean => TOOL_LEFTOVERS.has(name.toLowerCase());

export function folderAt(path: string): Item {
  const real = realpathSync.native(path);
  return { name: basename(resolve(path)), path: normalize(path), place: real, real, isFolder: true };
}

/** `join` would normalize the whole path again, which is a third of the time of a scan. */
export const below = (folder: string, name: string): string =>
  folder.endsWith(sep) ? folder + name : folder + sep + name;

function follow(link: Item, parent: Item): Item {
  try {
    const real = realpathSync.native(link.place);
    const stats = statSync(real);
    const item = { ...link, real, isFolder: stats.isDirectory() };
    if (item.isFolder && isInside(real, parent.real)) return { ...item, isFolder: false, fault: "The link is a loop." };
    return item.isFolder || stats.isFile() ? item : { ...item, fault: NOT_PLAIN };
  } catch (error) {
    return { ...link, fault: `The link leads nowhere (${messageOf(error).split(":")[0]}). Repair or remove it.` };
  }
}

/** A folder's contents in name order, with links followed. Tools' own files are left out, and private ones set apart. */
export function listFolder(folder: Item, screen?: Screen): { items: Item[]; withheld: Item[] } {
  const items: Item[] = [];
  const withheld: Item[] = [];
  const folderName = basename(folder.real);
  for (const entry of readdirSync(folder.real, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name))) {
    const { name } = entry;
    if (isToolLeftover(name)) continue;
    const place = below(folder.real, name);
    let item: Item = { name, path: below(folder.path, name), place, real: place, isFolder: entry.isDirectory() };
    // Half of the names in a tree of skills are this one.
    if (name !== "SKILL.md" && isPrivate(place, name, folderName)) {
      withheld.push(item);
      continue;
    }
    if (entry.isSymbolicLink()) item = follow({ ...item, isLink: true }, folder);
    else if (!item.isFolder && !entry.isFile()) item.fault = NOT_PLAIN;
    item.fault ??= screen?.(item);
    items.push(item);
  }
  return { items, withheld };
}

/** What of a folder can be part of a record. */
export const itemsIn = (folder: Item, screen?: Screen): Item[] => listFolder(folder, screen).items;
