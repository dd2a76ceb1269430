// Another agent's transcript is not ours to read, so a log of what it was given stands in for it.

import type { Specifier } from "../../../shared/activation/resolver.ts";
import { EARLIER_PROMPTS, gistOf } from "../../../shared/evidence/evidence.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { digestOf, sessionFolderOf, sessionsFolderOf } from "../../catalog/hook-folders.ts";
import { appendEntry, type Entry, outlineOf, readEntries } from "../../catalog/hook-log.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { type History, historyOf, markerOf } from "../../conversation/marker.ts";
import { Notices } from "../../conversation/notices.ts";
import { removeTree } from "../../lib/folders.ts";
import { modifiedAt, pathsIn, tryEach } from "../../lib/leftovers.ts";
import type { Memory } from "../../pipeline/memory.ts";
import type { OpenConversation } from "../../pipeline/types.ts";
import { homeOf } from "../../settings/places.ts";
import { forgetTouched, touchedIn } from "./touched.ts";

const KEPT_MS = 30 * DAY_MS;

function replay(entries: Partial<Entry>[]) {
  const state = {
    texts: [] as string[],
    markers: [] as unknown[],
    told: new Set<string>(),
    requested: [] as Specifier[],
    gists: [] as string[],
  };
  for (const { drops, texts = [], markers = [], told = [], untold = [], requested, gist } of entries) {
    if (drops) state.texts = [];
    if (drops === "all") Object.assign(state, { markers: [], requested: [], gists: [] });
    if (gist !== undefined) state.gists.push(gist);
    state.texts.push(...texts);
    state.markers.push(...markers);
    for (const key of told) state.told.add(key);
    for (const key of untold) state.told.delete(key);
    state.requested = requested ?? state.requested;
  }
  return state;
}

export class HookSession implements OpenConversation {
  readonly id: string;
  readonly workspace: Workspace;
  readonly memory: Memory;
  readonly views = new Map();
  readonly notices: Notices;
  readonly history: History;
  /** What the last prompt asked to have loaded. */
  readonly requested: Specifier[];
  readonly #home: string;
  readonly #texts: string[];
  readonly #told: Set<string>;
  readonly #gists: string[];
  readonly #hasProject: boolean;
  readonly #change: Partial<Entry>;

  /** `source` says why the session is starting, if it is. */
  constructor(id: string, workspace: Workspace, memory: Memory, source?: string) {
    this.id = id;
    this.workspace = workspace;
    this.memory = memory;
    this.#home = homeOf(workspace.invocation);
    const drops = source === "compact" ? "texts" : source === "clear" ? "all" : undefined;
    this.#change = { drops, markers: source === "fork" ? [this.#inherited()] : [] };
    // Without an id nothing can be known to be in view.
    const entries = id ? readEntries(sessionFolderOf(this.#home, id)) : [];
    const state = replay([...entries, this.#change]);
    const { project } = entries.findLast((one) => !source && one.project && one.folder === this.#folder) ?? {};
    if (project) memory.projects.remember(workspace.invocation.cwd, project);
    this.#hasProject = project !== undefined;
    this.#gists = state.gists;
    this.history = historyOf(state.markers);
    this.requested = state.requested;
    this.notices = new Notices(state.told);
    this.#texts = state.texts;
    this.#told = state.told;
  }

  get #folder(): string {
    return digestOf(this.workspace.invocation.cwd);
  }

  /** A fork's event does not name its parent, so it is taken to hold all that any session in this folder holds. */
  #inherited() {
    const held = pathsIn(sessionsFolderOf(this.#home)).flatMap((session) => {
      const entries = readEntries(session);
      if (!entries.some(({ folder = this.#folder }) => folder === this.#folder)) return [];
      const { loaded, read } = historyOf(replay(entries).markers);
      return [...loaded.values(), ...read].filter(({ cached }) => cached);
    });
    return markerOf({ read: [...new Map(held.map((choice) => [choice.cached, choice])).values()] });
  }

  visible = () => this.#texts;
  recent = () => ({ prompts: this.#gists.slice(-EARLIER_PROMPTS), files: touchedIn(this.#home, this.id) });
  resultDetails = () => [];

  /** Has `save` keep what selection will want at the next prompt. */
  async keepEvidence(prompt: string | undefined): Promise<void> {
    const { settings, invocation } = this.workspace;
    if (!this.id || !settings.values["selection.enabled"]) return;
    if (!this.#hasProject) this.#change.project = await this.memory.projects.in(invocation.cwd);
    if (prompt === undefined) return;
    this.#change.gist = gistOf(prompt);
    forgetTouched(this.#home, this.id);
  }

  /** The log knows only whole texts and their tags, so any other part of a text is not found. */
  sees = (text: string): boolean => {
    const digest = digestOf(text);
    return this.#texts.some((seen) => seen.startsWith(digest) || seen.includes(text));
  };

  save(texts: string[], markers: unknown[], requested?: Specifier[]): void {
    const { told } = this.notices;
    const lists = {
      texts: texts.map(outlineOf),
      markers: [...(this.#change.markers ?? []), ...markers],
      told: [...told.difference(this.#told)],
      untold: [...this.#told.difference(told)],
    };
    const isNewRequest = requested && requested.length + this.requested.length > 0;
    const { drops, project, gist } = this.#change;
    const isChanged = drops || project || gist !== undefined;
    if (!isChanged && !isNewRequest && Object.values(lists).every(({ length }) => length === 0)) return;
    appendEntry(sessionFolderOf(this.#home, this.id), { ...this.#change, ...lists, requested, folder: this.#folder });
  }

  /** Deletes the sessions that have been idle for a month. */
  sweep(): void {
    tryEach(pathsIn(sessionsFolderOf(this.#home)), (folder) => {
      const changedAt = Math.max(modifiedAt(folder), ...pathsIn(folder).map(modifiedAt));
      if (Date.now() - changedAt > KEPT_MS) removeTree(folder);
    });
  }
}
