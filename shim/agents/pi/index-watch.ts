import type { Workspace } from "../../catalog/workspace.ts";
import { type Detour, judgeCall } from "../../features/codebase/guard/judge.ts";
import { type Health, healthFrom } from "../../features/codebase/health.ts";
import { findIndexer, runIndexer } from "../../features/codebase/index-run.ts";
import { Indexer } from "../../features/codebase/indexer.ts";
import { isInLinkedWorktree, isProject, placeOf } from "../../features/codebase/scope.ts";
import { ADVICE, GUIDANCE, INDEX_REQUEST, isAboutCode, RETRACTION } from "../../features/codebase/texts.ts";
import type { Session } from "./host/session.ts";
import type { Runtime } from "./runtime.ts";

const BETTER_TOOL: Record<Detour, string | undefined> = { search: undefined, read: "read", write: "edit" };
const NO_INDEXER =
  "Background indexing needs opencode-codebase-index. Install it, or set `codebase.indexBin` to its dist/cli.js.";

/** One session's index-first routing: what is known of the index, and what follows from it. */
export class Router {
  /** Whether a follow-up that asks for indexing is waiting in the host's queue. */
  hasQueuedTurn = false;
  readonly #runtime: Runtime;
  readonly #hasTools: () => boolean;
  readonly #indexer = new Indexer((health) => this.#observe(health));
  readonly #hints = new Set<string>();
  #health?: Health;
  #isDirty = false;
  #showStatus = () => {};

  constructor(runtime: Runtime, hasTools: () => boolean) {
    const { host, signal, workspaceOf } = runtime;
    this.#runtime = runtime;
    this.#hasTools = hasTools;
    signal.addEventListener("abort", () => this.#indexer.stop());

    host.onPrompt({
      addTo: (prompt, session) => this.#guidanceFor(prompt, session),
      addBetweenTurns: async () => {
        const text = [...this.#hints].map((hint) => `<sluice-hint>${hint}</sluice-hint>`).join("\n");
        this.#hints.clear();
        return text ? { text } : undefined;
      },
    });
    host.beforeToolCall((tool, input, session) => this.#guard(tool, input, session));
    host.afterToolCall((tool, input, reply, { cwd }) => {
      this.#isDirty ||=
        !reply.isError && host.pathsChangedBy(tool, input, reply.details).some((path) => placeOf(path, cwd));
      const health = healthFrom(tool, input, reply);
      if (health) this.#observe(health);
    });
    host.onRunEnd(async (session) => {
      const wasDirty = this.#isDirty;
      this.#isDirty = false;
      this.hasQueuedTurn = false;
      if (wasDirty && (await workspaceOf(session)).settings.values["codebase.autoIndexAfterWrite"])
        await this.#index(session);
    });
  }

  #observe(health: Health | undefined): void {
    this.#health = health ?? this.#health;
    if (!this.#runtime.signal.aborted) this.#showStatus();
  }

  #whyIdle({ settings: { values }, invocation }: Workspace): string | undefined {
    if (values["codebase.mode"] === "off") return "off";
    return values["codebase.worktreeMode"] === "off" && isInLinkedWorktree(invocation.cwd)
      ? "bypassed in this worktree"
      : undefined;
  }

  #isSteering(workspace: Workspace): boolean {
    return !this.#health?.problem && this.#hasTools() && !this.#whyIdle(workspace);
  }

  describe(workspace: Workspace): string {
    const known = this.#health && (this.#health.problem ? `not current: ${this.#health.problem}` : "current");
    const state = this.#indexer.isRunning
      ? "indexing"
      : this.#hasTools()
        ? (known ?? "not checked")
        : ["index tools unavailable", known ?? []].flat().join(", ");
    return `index: ${this.#whyIdle(workspace) ?? `${workspace.settings.values["codebase.mode"]}, ${state}`}`;
  }

  /** Brings the indexer and the status line into step with the settings. */
  async sync(session: Session): Promise<Workspace> {
    const workspace = await this.#runtime.workspaceOf(session);
    if (this.#whyIdle(workspace)) {
      this.#indexer.stop();
      this.#isDirty = false;
    }
    const setStatus = session.statusLine("sluice-index");
    this.#showStatus = () => setStatus(this.describe(workspace));
    this.#showStatus();
    return workspace;
  }

  async onSessionStart(session: Session): Promise<void> {
    this.#health = undefined;
    if ((await this.sync(session)).settings.values["codebase.autoIndex"]) await this.#index(session);
  }

  async #index(session: Session): Promise<void> {
    const { host, notices } = this.#runtime;
    const workspace = await this.sync(session);
    if (this.#whyIdle(workspace) || !isProject(workspace.invocation.cwd)) return;
    if (workspace.settings.values["codebase.autoIndexViaTurn"]) {
      if (!this.#hasTools() || this.hasQueuedTurn) return;
      this.hasQueuedTurn = true;
      return host.followUp(INDEX_REQUEST);
    }
    const cli = findIndexer(workspace);
    if (cli) this.#indexer.request((signal) => runIndexer(cli, workspace, signal));
    else notices.once(session, NO_INDEXER);
  }

  /** Said once, as a hidden message, and taken back when it stops being true. */
  async #guidanceFor(prompt: string, session: Session) {
    const isSteering = this.#isSteering(await this.sync(session));
    const last = session.visibleTexts().findLast((text) => text.includes(GUIDANCE) || text.includes(RETRACTION));
    const isGuided = last?.includes(GUIDANCE) ?? false;
    if (isSteering === isGuided || (isSteering && !isAboutCode(prompt))) return undefined;
    return { text: isSteering ? GUIDANCE : RETRACTION };
  }

  async #guard(tool: string, input: Record<string, unknown>, session: Session): Promise<undefined> {
    const { host, notices, workspaceOf } = this.#runtime;
    if (tool !== "bash" && tool !== "grep") return;
    const workspace = await workspaceOf(session);
    const detour = this.#isSteering(workspace) ? judgeCall(tool, input, workspace.invocation.cwd) : undefined;
    const better = detour && BETTER_TOOL[detour];
    if (!detour || (better && !host.tools.active().includes(better))) return;
    if (workspace.settings.values["codebase.mode"] === "enforce") throw new Error(`Not run. ${ADVICE[detour]}`);
    this.#hints.add(ADVICE[detour]);
    notices.once(session, `index first: ${ADVICE[detour]}`);
  }
}
