// What stays behind when a folder leaves the machine, besides the private files that no walk takes.

import { join, parse, relative, sep } from "node:path";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import { type FolderContent, readFolder } from "../../catalog/local/read-folder.ts";
import { type Item, isToolLeftover, type Screen } from "../../catalog/local/walk.ts";
import { isInside } from "../../lib/files.ts";
import { isPrivateBelow } from "../../lib/private-files.ts";
import type { Ignored } from "./ignored.ts";

export const IGNORED = "Git ignores it. To publish it, give --include-ignored.";
const LINKS_TO_PRIVATE = "It links to something that is never published, such as a .env file.";

/** Keeps links inside a tree, given by its real path. */
export const confinedTo =
  (tree: string): Screen =>
  ({ isLink, real }) => {
    if (!isLink) return undefined;
    if (!isInside(tree, real))
      return "It links out of the tree being published. Copy it in, or publish a folder that holds both.";
    const isLeftOut = isPrivateBelow(tree, real) || relative(tree, real).split(sep).some(isToolLeftover);
    return isLeftOut ? LINKS_TO_PRIVATE : undefined;
  };

/** Lets links lead anywhere but to a private file. */
export const awayFromPrivate: Screen = ({ isLink, real }) =>
  isLink && isPrivateBelow(parse(real).root, real) ? LINKS_TO_PRIVATE : undefined;

/** Leaves out what git ignores as well. It must be used within `ignored.withAnswers`. */
export const withIgnored =
  (links: Screen, ignored: Ignored): Screen =>
  (item) =>
    links(item) ?? ((item.isLink && ignored.has(item.place)) || ignored.has(item.real) ? IGNORED : undefined);

export interface Sendable extends FolderContent {
  /** Its real path. */
  folder: string;
  reread(): SnapshotFile[];
}

/** Reads a record's folder to be sent, with a line for each thing left out. Nothing if git ignores the record itself. */
export async function readToSend(
  folder: Item,
  entryFile: string,
  links: Screen,
  ignored: Ignored,
): Promise<Sendable | undefined> {
  const screen = withIgnored(links, ignored);
  const isWanted = () => !(folder.isLink && ignored.has(folder.place)) && !ignored.has(join(folder.real, entryFile));
  const content = await ignored.withAnswers(() => isWanted() && readFolder(folder, screen));
  return content ? { ...content, folder: folder.real, reread: () => readFolder(folder, screen).files } : undefined;
}
