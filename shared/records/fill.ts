// A snapshot's files with their placeholders filled in, for the place where they will be read.
import { posix } from "node:path";
import { exactTextOf } from "../checks/text-files.ts";
import { findEntryFile, isMarkdown } from "./kinds.ts";
import type { Tree } from "./layout.ts";
import { describeArguments, fillFolders, type SkillPlace } from "./placeholders.ts";
import type { SnapshotFile } from "./snapshot.ts";

export const skillPlaceOf = ({ folder, layout, has }: Tree, name: string): SkillPlace => ({
  name,
  folder,
  plugins: layout?.plugin ? [layout.plugin] : [],
  has,
});

export const entryFileIn = ({ files }: Tree): string | undefined =>
  findEntryFile(files.map(({ file }) => file.path))?.file;

/** The file itself if `edit` changes nothing, or if it is no text. */
export function edited(file: SnapshotFile, edit: (text: string) => string): SnapshotFile {
  const text = exactTextOf(file);
  const next = text && edit(text);
  return !next || next === text ? file : { ...file, bytes: Buffer.from(next) };
}

export interface Filling {
  name: string;
  /** How a path of the tree is written for the reader. */
  spell(path: string): string;
  /** For an agent that fills in `$ARGUMENTS` by itself. */
  keepsArguments?: boolean;
}

/** Fills in one of a tree's files. Only Markdown has placeholders. */
export function filler(tree: Tree, { name, spell, keepsArguments }: Filling): (file: SnapshotFile) => SnapshotFile {
  const where = skillPlaceOf(tree, name);
  const entryFile = entryFileIn(tree);
  const spellWhole = (path: string) => spell(posix.normalize(path).replace(/(?<=.)\/$/, ""));
  return (file) => {
    if (!isMarkdown(file.path)) return file;
    const isEntry = file.path === entryFile;
    return edited(file, (text) => {
      const filled = fillFolders(text, where, isEntry, spellWhole);
      return isEntry && !keepsArguments ? describeArguments(filled) : filled;
    });
  };
}
