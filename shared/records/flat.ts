// A skill for a flat skills folder, where each sibling is at `../NAME` and shared files are inside the skill's own.
import { posix } from "node:path";
import { textOf } from "../checks/text-files.ts";
import { edited, entryFileIn, filler } from "./fill.ts";
import { isMarkdown } from "./kinds.ts";
import { isWithin, route, SHARED_FOLDER, Tree } from "./layout.ts";
import { follow, type Mention, mentionsIn, targetOf } from "./mentions.ts";
import { describeArguments, placeholdersIn } from "./placeholders.ts";
import type { SnapshotFile } from "./snapshot.ts";

/** Where a path of the tree is, from the skills folder. */
export function flatPathOf(tree: Tree, name: string, path: string): string {
  const sibling = tree.siblingAt(path);
  if (sibling) return posix.join(sibling.name, route(sibling.folder, path));
  const isShared = !isWithin(tree.folder, path) && (tree.has(path) || !tree.isAbove(path)) && isWithin(".", path);
  return posix.join(name, isShared ? `${SHARED_FOLDER}/${path}` : route(tree.folder, path));
}

/** Where a script's own arithmetic ends up. Nothing if that is above the skills folder, whose name is not known. */
function flatBaseOf(tree: Tree, name: string, file: string, base: string): string | undefined {
  if (!tree.isAbove(base)) return flatPathOf(tree, name, base);
  if (!isWithin(tree.folder, file)) return posix.join(name, SHARED_FOLDER, base);
  return base === posix.dirname(tree.folder) ? "." : undefined;
}

/** How a mention must read in a flat folder. Nothing if it may stay, and no `path` if no wording would do. */
export function rewording(tree: Tree, name: string, file: string, mention: Mention) {
  const { reading } = follow(mention, file, tree.has) ?? {};
  if (!reading?.path) return undefined;
  const base = flatBaseOf(tree, name, file, reading.base);
  const target = flatPathOf(tree, name, targetOf(reading));
  if (base !== undefined && targetOf({ ...reading, base }) === target) return undefined;
  if (base === undefined || mention.kind === "import") return { reading };
  const path = route(base, target) + (reading.path.endsWith("/") ? "/" : "");
  // Without its dot, a path would be a package's name to JavaScript.
  return { reading, path: mention.kind === "text" && !path.startsWith(".") ? `./${path}` : path };
}

function reworded(tree: Tree, name: string, file: string, text: string): string {
  let [result, at] = ["", 0];
  for (const mention of mentionsIn(file, text, tree.folder)) {
    const { reading, path } = rewording(tree, name, file, mention) ?? {};
    if (!reading || !path || reading.start < at) continue;
    result += text.slice(at, reading.start) + (mention.kind === "link" ? path.replaceAll(" ", "%20") : path);
    at = reading.end;
  }
  return result + text.slice(at);
}

export interface Destination {
  /** How the skill's folder is written in place of a placeholder. */
  folder: string;
  /** For the model, if `folder` has been written and needs explaining. */
  note?: string;
  keepsArguments?: boolean;
  /** For the model, if `$ARGUMENTS` has been kept. */
  argumentsNote?: string;
  /** For the model in any case. */
  remark?: string;
}

/** A file that needs no change is the same object. */
export function flatten(files: readonly SnapshotFile[], name: string, destination: Destination): SnapshotFile[] {
  const { folder, note, keepsArguments, argumentsNote, remark } = destination;
  const tree = new Tree(files);
  let isNoted = false;
  const fill = filler(tree, {
    name,
    keepsArguments,
    spell(path) {
      const rest = route(name, flatPathOf(tree, name, path));
      isNoted = true;
      return rest === "." ? folder : `${folder}/${rest}`;
    },
  });
  const flat = tree.files.map(({ file, place }) =>
    fill(tree.layout ? edited(file, (text) => reworded(tree, name, place, text)) : file),
  );
  const entryFile = entryFileIn(tree);
  function withNotes(text: string): string {
    const notes = [isNoted && note, describeArguments(text) !== text && argumentsNote, remark].filter(Boolean);
    return notes.length > 0 ? `${text.trimEnd()}\n\n${notes.join(" ")}\n` : text;
  }
  return flat.map((file) => (file.path === entryFile ? edited(file, withNotes) : file));
}

/** Whether a copy of these files would differ from them. With no `name`, whether it might under some name. */
export function needsAdapting(files: readonly SnapshotFile[], name?: string): boolean {
  const flat = flatten(files, name ?? "skill", { folder: "/" });
  const hasPlaceholder = (file: SnapshotFile) => isMarkdown(file.path) && placeholdersIn(textOf(file) ?? "").length > 0;
  return files.some((file, at) => file !== flat[at] || (!name && hasPlaceholder(file)));
}
