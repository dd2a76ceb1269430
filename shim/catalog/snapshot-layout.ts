// What a team skill's folder in the cache holds: its repository's layout, cut down to what the skill uses.
import { posix } from "node:path";
import { filler } from "../../shared/records/fill.ts";
import { isWithin, type Layout, MAX_SIBLINGS, placesOf, route, Tree } from "../../shared/records/layout.ts";
import type { SnapshotFile } from "../../shared/records/snapshot.ts";
import { withSlashes } from "../lib/files.ts";

/** A snapshot, and the folder within a cache folder that it takes. */
export interface Placement {
  name: string;
  snapshot: string;
  folder: string;
}

type Row = { name: string; snapshot: string; layout?: Layout };

/** The live siblings of a skill, and theirs, nearest first. */
export function siblingsOf(layout: Layout | undefined, live: (name: string) => Row | undefined): Placement[] {
  if (!layout) return [];
  const found: Placement[] = [];
  const taken = new Set<string>();
  const users = [{ layout, at: layout.folder }];
  for (const { layout: own, at } of users) {
    for (const sibling of own.siblings) {
      const folder = posix.join(at, route(own.folder, sibling.folder));
      const isFree = !taken.has(folder) && isWithin(".", folder) && !isWithin(layout.folder, folder);
      const row = isFree && found.length < MAX_SIBLINGS && live(sibling.name);
      if (!row) continue;
      taken.add(folder);
      found.push({ name: row.name, snapshot: row.snapshot, folder });
      if (row.layout) users.push({ layout: row.layout, at: folder });
    }
  }
  return found;
}

/** Each snapshot's files as they are written into the cache folder `root`. Where two want one path, the first has it. */
export function layOut(root: string, parts: (Placement & { files: SnapshotFile[] })[]): SnapshotFile[][] {
  const [files, folders] = [new Set<string>(), new Set<string>()];
  const isFree = (path: string) => !folders.has(path) && ![...placesOf([path])].some((place) => files.has(place));
  return parts.map(({ name, folder, files: own }) => {
    const tree = new Tree(own);
    const moved = (path: string) => posix.join(folder, route(tree.folder, path));
    const fill = filler(tree, { name, spell: (path) => posix.join(withSlashes(root), moved(path)) });
    // Only its own snapshot fills a skill's folder, which may lie in another's.
    const others = parts.map((one) => one.folder).filter((one) => !isWithin(one, folder));
    return tree.files.flatMap(({ file, place }) => {
      const path = moved(place);
      const key = path.toLowerCase();
      if (!isWithin(".", path) || others.some((one) => isWithin(one, path)) || !isFree(key)) return [];
      files.add(key);
      for (const above of placesOf([posix.dirname(key)])) folders.add(above);
      return { ...fill(file), path };
    });
  });
}
