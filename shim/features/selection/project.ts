// What a project is written in, from the names of some of its files and what its manifests depend on.
import type { Dirent } from "node:fs";
import { opendir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { decode } from "../../../shared/decode.ts";
import { dependenciesIn, isManifest } from "../../../shared/evidence/manifests.ts";
import { type Project, projectOf } from "../../../shared/evidence/stack.ts";
import { isInside } from "../../lib/files.ts";
import { projectRootOf } from "../../settings/places.ts";

/** The same bound holds in a repository of any size. Folders are read nearest first. */
const MOST = { entries: 2000, inFolder: 400, folders: 150, depth: 5, manifests: 24, manifestBytes: 256 * 1024 };
const NOT_ITS_OWN =
  /^(?:\.(?!github$).*|node_modules|vendor|third_party|dist|build|target|out|obj|venv|__pycache__|Pods)$/;

async function entriesOf(folder: string): Promise<Dirent[]> {
  const entries: Dirent[] = [];
  for await (const entry of await opendir(folder, { bufferSize: 128 })) if (entries.push(entry) >= MOST.inFolder) break;
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A folder and those above it, up to the top of its repository: their manifests count for it too. */
const upTo = (root: string, folder: string): string[] =>
  isInside(folder, root) ? [folder] : [folder, ...upTo(root, dirname(folder))];

/** Paths from `cwd`. No link is followed, so nothing outside the repository is read. */
async function filesOf(cwd: string, root: string): Promise<string[]> {
  const files: string[] = [];
  let [level, seen, opened] = [upTo(root, cwd), 0, 0];
  for (let depth = 0; depth < MOST.depth; depth++) {
    const next: string[] = [];
    for (const folder of level) {
      if (seen >= MOST.entries || ++opened > MOST.folders) return files;
      const entries = await entriesOf(folder).catch(() => []);
      seen += entries.length;
      const route = relative(cwd, folder);
      for (const entry of entries) {
        if (entry.isFile()) files.push(route ? route + sep + entry.name : entry.name);
        else if (entry.isDirectory() && !NOT_ITS_OWN.test(entry.name) && isInside(cwd, folder))
          next.push(join(folder, entry.name));
      }
    }
    level = next;
  }
  return files;
}

async function dependenciesAt(path: string): Promise<string[]> {
  if ((await stat(path)).size > MOST.manifestBytes) return [];
  return dependenciesIn(basename(path), decode(await readFile(path)));
}

/** What cannot be read is left out. The home folder is no project. */
export async function readProject(cwd: string): Promise<Project> {
  const root = projectRootOf({ cwd });
  const files = root ? await filesOf(resolve(cwd), root) : [];
  const manifests = files.filter((path) => isManifest(basename(path))).slice(0, MOST.manifests);
  const dependencies = await Promise.all(manifests.map((path) => dependenciesAt(resolve(cwd, path)).catch(() => [])));
  return projectOf(files, dependencies.flat());
}

/** Each folder's project, read once. */
export class Projects {
  readonly #byFolder = new Map<string, Promise<Project>>();

  in(cwd: string): Promise<Project> {
    if (!this.#byFolder.has(cwd)) this.#byFolder.set(cwd, readProject(cwd));
    return this.#byFolder.get(cwd)!;
  }

  /** For what an earlier process has read. */
  remember(cwd: string, project: Project): void {
    this.#byFolder.set(cwd, Promise.resolve(project));
  }
}
