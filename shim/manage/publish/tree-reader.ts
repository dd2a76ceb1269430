// Looks paths up in the tree that is being published, and takes nothing that a walk of it would leave out.
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { isWithin, route } from "../../../shared/records/layout.ts";
import { folderAt, type Item, listFolder, type Screen } from "../../catalog/local/walk.ts";
import { statOf, tryOr, withSlashes } from "../../lib/files.ts";
import { foldersUp } from "../../lib/git.ts";

const OUTSIDE = "It is outside the tree being published. Publish a folder that holds both.";
const NEVER = "It is of a kind that is never published, such as a .env file.";

/** macOS can spell an accent in two ways. */
export const treePathOf = (path: string): string => withSlashes(path).normalize("NFC");

export interface Found {
  /** Absent if there is no such file, or it has a `fault`. */
  item?: Item;
  fault?: string;
  /** The nearest folder on the way that has a skill's entry file. `real` is where it leads. */
  holder?: { path: string; real: string };
}

/** All paths are absolute, with `/` between their parts. Letter case counts, whatever the file system. */
export class TreeReader {
  readonly top: string;
  readonly #item: Item;
  readonly #screen: Screen;
  readonly #listings = new Map<string, Map<string, Item>>();
  readonly #areSkills = new Map<string, boolean>();

  constructor(tree: Item, screen: Screen) {
    this.#item = tree;
    this.top = treePathOf(this.#item.real);
    this.#screen = screen;
  }

  itemsIn(folder: Item): Map<string, Item> {
    let listing = this.#listings.get(folder.real);
    if (listing) return listing;
    const { items, withheld } = tryOr(() => listFolder(folder), { items: [], withheld: [] });
    const all = [...items, ...withheld.map((item) => ({ ...item, fault: NEVER }))];
    listing = new Map(all.map((item) => [item.name.normalize("NFC"), item]));
    this.#listings.set(folder.real, listing);
    return listing;
  }

  /** Remembered, since every look-up passes through the folder that lists all the skills. */
  #isSkill(folder: Item): boolean {
    if (!this.#areSkills.has(folder.real)) {
      const entry = findEntryFile([...this.itemsIn(folder).keys()]);
      this.#areSkills.set(folder.real, entry !== undefined && entry.kind !== "prompt");
    }
    return this.#areSkills.get(folder.real)!;
  }

  /** A skill out there can be a sibling, since that takes only its name. */
  #findOutside(path: string): Found {
    if (!existsSync(path)) return {};
    const around = foldersUp(path).filter((folder) => !isWithin(folder, this.top));
    const folder = around.find((one) => statOf(one)?.isDirectory() && this.#isSkill(folderAt(one)));
    if (!folder) return { fault: OUTSIDE };
    const inner = new TreeReader(folderAt(folder), this.#screen);
    const found = inner.find(posix.join(inner.top, route(folder, path)));
    return { ...found, holder: { path: folder, real: inner.#item.real } };
  }

  find(path: string): Found {
    if (!isWithin(this.top, path)) return this.#findOutside(path);
    let [item, at] = [this.#item, this.top];
    let holder: Found["holder"];
    for (const name of [".", ...route(this.top, path).split("/")]) {
      if (name !== ".") {
        const next = item.isFolder ? this.itemsIn(item).get(name) : undefined;
        const fault = next && (next.fault ?? this.#screen(next));
        if (!next || fault) return { holder, fault };
        [item, at] = [next, `${at}/${name}`];
      }
      if (item.isFolder && this.#isSkill(item)) holder = { path: at, real: item.real };
    }
    return { item, holder };
  }
}
