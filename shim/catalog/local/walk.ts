import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, normalize, relative, resolve, sep } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { compareText } from "../../../shared/text.ts";
import { isInside } from "../../files.ts";

export interface Item {
  name: string;
  /** As the user would find it, through any links. */
  path: string;
  real: string;
  isFolder: boolean;
  isLink?: boolean;
  /** Why it must not be read. */
  fault?: string;
}

const TOOL_LEFTOVERS = new Set([
  ".git",
  "node_modules",
  "__pycache__",
  ".venv",
  "site-packages",
  ".ds_store",
  "thumbs.db",
]);
const ENV_FILE = /^\.env(?:rc)?(?![a-z])|\.env~?$/;
const ENV_TEMPLATE = /\.(?:example|sample|template)$/;

/** What is never part of a record: tools' own files, and `.env` files other than templates. */
function isLeftOut(name: string): boolean {
  const lower = name.toLowerCase();
  return TOOL_LEFTOVERS.has(lower) || (ENV_FILE.test(lower) && !ENV_TEMPLATE.test(lower));
}

export const folderAt = (path: string): Item => ({
  name: basename(resolve(path)),
  path: normalize(path),
  real: realpathSync(path),
  isFolder: true,
});

/** `join` would normalize the whole path again, which is a third of the time of a scan. */
const below = (folder: string, name: string): string => (folder.endsWith(sep) ? folder + name : folder + sep + name);

function follow(link: Item, parent: Item, boundary: string | undefined): Item {
  try {
    const real = realpathSync(link.real);
    const stats = statSync(real);
    const item = { ...link, real, isFolder: stats.isDirectory() };
    if (boundary && !isInside(boundary, real)) {
      return {
        ...item,
        fault: "It links out of the tree being published. Copy it in, or publish a folder that holds both.",
      };
    }
    if (boundary && relative(boundary, real).split(sep).some(isLeftOut)) {
      return { ...item, fault: "It links to something that is never published, such as a .env file." };
    }
    if (item.isFolder && isInside(real, parent.real)) return { ...item, isFolder: false, fault: "The link is a loop." };
    return item.isFolder || stats.isFile() ? item : { ...item, fault: "It is not a plain file." };
  } catch (error) {
    return { ...link, fault: `The link leads nowhere (${messageOf(error).split(":")[0]}). Repair or remove it.` };
  }
}

/** A folder's contents in name order. Links are followed, but never out of `boundary`, which is a real path. */
export function itemsIn(folder: Item, boundary?: string): Item[] {
  return readdirSync(folder.real, { withFileTypes: true })
    .filter(({ name }) => !isLeftOut(name))
    .sort((a, b) => compareText(a.name, b.name))
    .map((entry) => {
      const { name } = entry;
      const item = {
        name,
        path: below(folder.path, name),
        real: below(folder.real, name),
        isFolder: entry.isDirectory(),
      };
      if (entry.isSymbolicLink()) return follow({ ...item, isLink: true }, folder, boundary);
      return item.isFolder || entry.isFile() ? item : { ...item, fault: "It is not a plain file." };
    });
}
