// Without the user's consent, a path that a project brings opens nothing outside it, and nothing private inside it.
import { readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { findEntryFile } from "../../shared/records/kinds.ts";
import { isInside, stampAt, tryOr } from "../lib/files.ts";
import { isIgnoredBelow } from "../lib/git.ts";
import { isPrivateBelow } from "../lib/private-files.ts";
import { type Ask, isAllowed, WAITS_FOR_CONSENT } from "./consent.ts";
import { agentFoldersOf, type Invocation, projectFoldersOf, projectRootOf } from "./places.ts";

/** Why a path must not be read now, if it must not. */
export type Guard = (path: string) => string | undefined;

const MARKDOWN = /\.(?:mdx?|markdown)$/i;
const MAX_LINKS = 40;

const targetOf = (link: string) => tryOr(() => readlinkSync(link), undefined);

/** Where a path leads, or would once its file was made. Only the native call follows `link/..` as a read does. */
function realOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const folder = realOf(dirname(path), links);
    const target = links < MAX_LINKS && targetOf(path);
    return target ? realOf(resolve(folder, target), links + 1) : join(folder, basename(path));
  }
}

/** The repository, or else the folder, that Sluice runs in. Links are followed as they are at that moment. */
export class Project {
  /** A session in the home folder has none. */
  readonly root?: string;
  /** Those that may hold its settings, nearest first. */
  readonly folders: string[];
  readonly #real: string;
  readonly #invocation: Invocation;
  /** Git's answers, for each file as it stood. */
  readonly #ignored = new Map<string, boolean>();

  constructor(invocation: Invocation) {
    this.#invocation = invocation;
    this.root = projectRootOf(invocation);
    this.folders = projectFoldersOf(invocation, this.root);
    this.#real = realOf(this.root ?? invocation.cwd);
  }

  /** The root as `path` spells it, since the working directory may itself be behind a link. */
  #rootOf(path: string): string | undefined {
    return this.root && [this.root, this.#real].find((root) => isInside(root, path));
  }

  /** Whether a path is written as one in the project, wherever it leads. */
  has(path: string): boolean {
    return this.#rootOf(path) !== undefined;
  }

  isOutside(path: string): boolean {
    return this.root !== undefined && !this.has(path);
  }

  /** The agents' own skills folders stay the user's, even for a session that is started in one. */
  hasHostSkill(path: string): boolean {
    const isUsers =
      /^\.\w[^\\/]*[\\/]skills[\\/]/.test(relative(homedir(), path)) ||
      agentFoldersOf(this.#invocation).some((folder) => isInside(join(folder, "skills"), path));
    return this.has(path) && !isUsers;
  }

  #isOpen(real: string): boolean {
    return isInside(this.#real, real) && !isPrivateBelow(this.#real, real);
  }

  /** Whether a path leads to somewhere below the root that is not private, and so is the project's to change. */
  owns(path: string): boolean {
    const real = realOf(path);
    return real !== this.#real && this.#isOpen(real);
  }

  /**
   * Most private files have no telling name, so what a link or a Router passes off as a skill must be Markdown. Unless
   * it is named as a skill, it must not be one that git ignores, such as the user's own notes.
   */
  #mayBeSkill(real: string): boolean {
    if (findEntryFile([basename(real)])) return true;
    if (!MARKDOWN.test(real)) return false;
    const key = `${real} ${stampAt(real)}`;
    if (!this.#ignored.has(key)) this.#ignored.set(key, isIgnoredBelow(this.#real, real));
    return !this.#ignored.get(key);
  }

  /** What the user has yet to allow before a path that the project brings is read. */
  askFor(path: string, isSkill = MARKDOWN.test(path) && targetOf(path) !== undefined): Ask | undefined {
    if (!this.root) return undefined;
    const real = realOf(path);
    if (this.#isOpen(real) && (!isSkill || this.#mayBeSkill(real))) return undefined;
    // Consent is to the first link that leaves, and covers what lies behind it.
    const root = this.#rootOf(path);
    let link = path;
    while (root && link !== root && !this.#isOpen(realOf(dirname(link)))) link = dirname(link);
    const ask: Ask = { key: "read", value: { path: link, target: realOf(link) } };
    return isAllowed(this.#invocation, ask) ? undefined : ask;
  }

  /** The target is left unsaid, since the model may be given this reason. */
  refusal(path: string, isSkill?: boolean): string | undefined {
    return this.askFor(path, isSkill) && `It leads out of the project or to a private file, ${WAITS_FOR_CONSENT}`;
  }

  /** Guards what lies under the folders and files that the project brings. One outside it was allowed as a whole. */
  guardOver(brought: string[]): Guard {
    return (path) => (brought.some((top) => isInside(top, path)) && this.has(path) ? this.refusal(path) : undefined);
  }
}
