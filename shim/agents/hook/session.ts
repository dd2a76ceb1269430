// A hook cannot see the conversation, so a log of what it was given stands in for it.
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { EARLIER_PROMPTS, gistOf } from "../../../shared/evidence/evidence.ts";
import { digestOf, logIdOf, sessionFolderOf } from "../../catalog/hook-folders.ts";
import { appendEntry, type Entry, outlineOf, readEntries } from "../../catalog/hook-log.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { type History, historyOf } from "../../conversation/marker.ts";
import { Notices } from "../../conversation/notices.ts";
import { specifierOf } from "../../features/activation/prepare.ts";
import { Projects } from "../../features/selection/project.ts";
import type { Memory } from "../../pipeline/memory.ts";
import { commit } from "../../pipeline/plan.ts";
import type { AgentEvent, OpenConversation, Plan } from "../../pipeline/types.ts";
import { homeOf } from "../../settings/places.ts";
import { heldIn, logsIn, replay, sweepSessions } from "./log.ts";
import { forgetTouched, touchedIn } from "./touched.ts";
import { writeWatch } from "./watch.ts";

export interface Address {
  session: string;
  /** Which of the session's logs is meant, if not its own. */
  subagent?: string;
}

/** The log of the tasks that a session has handed out, whose subagents have no id yet, or never get one. */
export const TASKS = "tasks";

export class HookSession implements OpenConversation {
  /** A subagent has its parent's, so the two reach the same stored output. */
  id: string;
  readonly workspace: Workspace;
  readonly memory: Memory;
  readonly views = new Map();
  readonly notices: Notices;
  readonly #home: string;
  readonly #folder: string;
  readonly #entries: Entry[];
  readonly #told: ReadonlySet<string>;
  /** What this event adds to the log. */
  readonly #change: Partial<Entry> & Pick<Entry, "texts" | "markers"> = { texts: [], markers: [] };
  #state: ReturnType<typeof replay>;
  #history?: History;

  /** One that `isBlank` is planned for as if it were new, and still adds to its log. */
  constructor({ session, subagent }: Address, workspace: Workspace, memory: Memory, isBlank = false) {
    this.id = session;
    this.workspace = workspace;
    this.memory = memory;
    this.#home = homeOf(workspace.invocation);
    this.#folder = sessionFolderOf(this.#home, logIdOf(session, subagent));
    // Without an id nothing can be known to be in view.
    const entries = session ? readEntries(this.#folder) : [];
    this.#entries = isBlank ? [] : entries;
    this.#state = replay(this.#entries);
    this.#told = isBlank ? replay(entries).told : this.#state.told;
    this.notices = new Notices(this.#told);
    const project = this.#knownProject;
    if (project) memory.projects.remember(workspace.invocation.cwd, project);
  }

  get #project(): string {
    return digestOf(this.workspace.invocation.cwd);
  }

  get #knownProject() {
    return this.#entries.findLast(({ project, folder }) => project && folder === this.#project)?.project;
  }

  get history(): History {
    this.#history ??= historyOf(this.#state.markers);
    return this.#history;
  }

  /** What the last prompt asked to have loaded. */
  get requested(): Specifier[] {
    return this.#state.requested;
  }

  /** The last value that the log has for one of its fields. */
  last<Field extends keyof Entry>(field: Field): Entry[Field] | undefined {
    const entries: Partial<Entry>[] = [...this.#entries, this.#change];
    return entries.findLast((entry) => entry[field] !== undefined)?.[field];
  }

  visible = () => this.#state.texts;
  resultDetails = () => [];
  recent = () => ({
    prompts: this.#state.gists.slice(-EARLIER_PROMPTS),
    files: this.#entries.length > 0 ? touchedIn(this.#folder) : [],
  });

  /** The log knows only whole texts and their tags, so any other part of a text is not found. */
  sees = (text: string): boolean => {
    const digest = digestOf(text);
    return this.#state.texts.some((seen) => seen.startsWith(digest) || seen.includes(text));
  };

  /** Takes effect at once, and is stored by `save`. */
  note({ texts = [], markers = [], ...fields }: Partial<Entry>): void {
    Object.assign(this.#change, fields);
    this.#change.texts.push(...texts);
    this.#change.markers.push(...markers);
    this.#state = replay([...this.#entries, this.#change]);
    this.#history = undefined;
  }

  /** `source` says why the session is starting. */
  begin(source: string | undefined): void {
    sweepSessions(this.#home);
    if (source === "compact") this.note({ drops: "texts" });
    if (source === "clear") this.note({ drops: "all" });
    // A fork's event does not name its parent.
    if (source === "fork") this.note({ isFork: true, markers: [heldIn(logsIn(this.#home, this.#project))] });
  }

  /** Nor does a subagent's say which task is its own. */
  beginSubagent(): void {
    this.note({ markers: [heldIn([readEntries(sessionFolderOf(this.#home, logIdOf(this.id, TASKS)))])] });
  }

  /** Takes a plan as given. */
  add({ type }: AgentEvent, planned: Plan): void {
    const { texts, spilled, loaded, reused } = planned;
    this.note({ texts: [...texts, ...spilled].map(outlineOf), markers: [commit(planned, this) ?? []].flat() });
    const requested = [...loaded, ...reused].map(specifierOf);
    if (type === "prompt" && requested.length + this.requested.length > 0) this.note({ requested });
  }

  /** Keeps what selection will want at the next prompt. With no prompt, the project is read anew. */
  async keepEvidence(prompt?: string): Promise<void> {
    const { settings, invocation } = this.workspace;
    if (!this.id) return;
    if (!settings.values["selection.enabled"]) {
      // An empty gist still tells later prompts from the first.
      if (prompt !== undefined && this.#state.gists.length === 0) this.note({ gist: "" });
      return;
    }
    if (prompt === undefined) return this.note({ project: await new Projects().in(invocation.cwd) });
    if (!this.#knownProject) this.note({ project: await this.memory.projects.in(invocation.cwd) });
    this.note({ gist: gistOf(prompt) });
    forgetTouched(this.#folder);
  }

  save(): void {
    const { told } = this.notices;
    const entry = { ...this.#change, told: [...told.difference(this.#told)], untold: [...this.#told.difference(told)] };
    const { texts, markers, told: added, untold, ...fields } = entry;
    if (Object.keys(fields).length + [texts, markers, added, untold].flat().length > 0)
      appendEntry(this.#folder, { ...entry, folder: this.#project });
  }

  /** Lets the tool events that follow tell by themselves that they have nothing to do. */
  watch(transcriptAt?: number): void {
    const { values } = this.workspace.settings;
    writeWatch(this.#folder, {
      bytes: Math.min(values["sidecar.captureMaxBytes"], values["sidecar.mcpMaxBytes"]),
      lines: Math.min(values["sidecar.captureMaxLines"], values["sidecar.mcpMaxLines"]),
      transcriptAt,
    });
  }
}
