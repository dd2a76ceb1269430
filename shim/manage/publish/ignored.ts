// Which files git ignores. It is asked about a whole tree at once, and again only for a repository nested in it.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { isInside } from "../../lib/files.ts";
import { foldersUp, repositoriesOver } from "../../lib/git.ts";
import { askGit } from "./ask-git.ts";

/** Untracked paths that git ignores, as real paths. A folder stands for all that is in it. Nothing if it is no repository. */
async function listIgnored(
  repository: string,
  top: string,
  args: string[],
  env = {},
): Promise<Set<string> | undefined> {
  const paths = await askGit(repository, ["ls-files", "-z", "--others", "--ignored", "--directory", ...args], {
    top,
    env,
  });
  return paths && new Set(paths.map((path) => resolve(top, path.normalize("NFC"))));
}

const holdsEntry = (paths: Set<string> | undefined, folder: string): boolean =>
  [...(paths ?? [])].some((path) => findEntryFile([relative(folder, path)]));

/** What is ignored under `folder`, which `isNamed` if the user gave it outright. */
async function ignoredUnder(folder: string, isNamed: boolean): Promise<Set<string>> {
  for (const repository of repositoriesOver(folder)) {
    // Given one path alone, git fails on a folder that lies deep in an ignored one.
    const paths = ["--", relative(repository, folder) || ".", ".git"];
    const ignored = await listIgnored(repository, repository, ["--exclude-standard", ...paths]);
    if (!ignored) continue;
    const above = foldersUp(folder, repository);
    const isIgnored = above.some((one) => ignored.has(one.normalize("NFC")));
    if (!isNamed || !(isIgnored || holdsEntry(ignored, folder))) return ignored;

    // The folder is wanted all the same. As the top of a tree, it still meets the patterns for what is in it.
    const lists = above.map((one) => join(one, ".gitignore")).filter(existsSync);
    const args = ["--exclude-standard", ...lists.toReversed().map((list) => `--exclude-from=${list}`)];
    const within = await listIgnored(repository, folder, args, { GIT_INDEX_FILE: join(tmpdir(), randomUUID()) });
    // A pattern such as `*` would leave nothing.
    const isAnyLeft = readdirSync(folder).some((name) => !name.startsWith(".") && !within?.has(join(folder, name)));
    return within && isAnyLeft && !holdsEntry(within, folder) ? within : new Set();
  }
  return new Set();
}

/** The ignored files of some trees, which the user named. All paths are real ones. */
export class Ignored {
  readonly #trees: string[];
  readonly #takesAll: boolean;
  /** By the folder that git was asked about. */
  readonly #answers = new Map<string, Set<string>>();
  readonly #unasked = new Set<string>();
  readonly #scopes = new Map<string, string>();

  constructor(trees: string[], { includeIgnored = false }) {
    this.#trees = trees;
    this.#takesAll = includeIgnored;
  }

  /** The nearest tree or repository. A link out of the trees brings a folder that is asked about by itself. */
  #scopeOf(folder: string): string {
    let scope = this.#scopes.get(folder);
    if (scope) return scope;
    const known = [...this.#trees, ...this.#answers.keys()];
    const isTop =
      known.includes(folder) || existsSync(join(folder, ".git")) || !known.some((one) => isInside(one, folder));
    scope = isTop ? folder : this.#scopeOf(dirname(folder));
    this.#scopes.set(folder, scope);
    return scope;
  }

  /** True too where git has yet to be asked, which `withAnswers` then does. */
  has(path: string): boolean {
    if (this.#takesAll || this.#trees.includes(path)) return false;
    const scope = this.#scopeOf(dirname(path));
    const ignored = this.#answers.get(scope);
    if (!ignored) this.#unasked.add(scope);
    if (!ignored || foldersUp(path, scope).some((one) => ignored.has(one.normalize("NFC")))) return true;
    // A nested repository may lie in a folder that the outer one ignores.
    return this.#trees.some((tree) => isInside(tree, scope)) && this.has(scope);
  }

  /** What `work` gives once git has answered all that it asks. */
  async withAnswers<T>(work: () => T): Promise<T> {
    for (;;) {
      const result = work();
      if (this.#unasked.size === 0) return result;
      for (const scope of this.#unasked) {
        this.#answers.set(scope, await ignoredUnder(scope, this.#trees.includes(scope)));
        this.#unasked.delete(scope);
      }
    }
  }
}
