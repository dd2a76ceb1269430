import { join } from "node:path";
import type { Workspace } from "../../catalog/workspace.ts";
import { type Health, healthFrom } from "../../features/codebase/health.ts";
import { findIndexer, runIndexer } from "../../features/codebase/index-run.ts";
import { Indexer } from "../../features/codebase/indexer.ts";
import { isInLinkedWorktree, isProject, placeOf } from "../../features/codebase/scope.ts";
import { INDEX_REQUEST } from "../../features/codebase/texts.ts";
import { agentFoldersOf, type Invocation } from "../../settings/places.ts";
import type { Session } from "./host/session.ts";
import type { Runtime } from "./runtime.ts";

const NO_INDEXER =
  "Background indexing needs opencode-codebase-index. Install it, or set `codebase.indexBin` to its dist/cli.js.";
/** On OMP too. */
const INDEXER_HOST = "pi";

/** OMP trusts every project, so a project's own packages count only on Pi. */
function packageFoldersOf(invocation: Invocation): string[] {
  const { cwd, host, trustsProject } = invocation;
  return [...agentFoldersOf(invocation), ...(trustsProject && host === "pi" ? [join(cwd, ".pi")] : [])];
}

/** What one session knows of the index, and the indexing that follows from it. */
export class IndexWatch {
  /** Whether a follow-up that asks for indexing is waiting in the host's queue. */
  hasQueuedTurn = false;
  readonly #runtime: Runtime;
  readonly #indexer = new Indexer((health) => this.#observe(health));
  #health?: Health;
  #isDirty = false;
  #showStatus = () => {};

  constructor(runtime: Runtime) {
    const { host, memory, workspaceOf } = runtime;
    this.#runtime = runtime;
    memory.lifetime.addEventListener("abort", () => this.#indexer.stop());

    runtime.hasIndex = (workspace) => !this.#health?.problem && host.tools.hasIndexTools && !this.#whyIdle(workspace);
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
    if (!this.#runtime.memory.lifetime.aborted) this.#showStatus();
  }

  #whyIdle({ settings: { values }, invocation }: Workspace): string | undefined {
    if (values["codebase.mode"] === "off") return "off";
    return values["codebase.worktreeMode"] === "off" && isInLinkedWorktree(invocation.cwd)
      ? "bypassed in this worktree"
      : undefined;
  }

  describe(workspace: Workspace): string {
    const known = this.#health && (this.#health.problem ? `not current: ${this.#health.problem}` : "current");
    const unavailable = ["index tools unavailable", known ?? []].flat().join(", ");
    const whenIdle = this.#runtime.host.tools.hasIndexTools ? (known ?? "not checked") : unavailable;
    const state = this.#indexer.isRunning ? "indexing" : whenIdle;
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
    const { host } = this.#runtime;
    const workspace = await this.sync(session);
    if (this.#whyIdle(workspace) || !isProject(workspace.invocation.cwd)) return;
    if (workspace.settings.values["codebase.autoIndexViaTurn"]) {
      if (!host.tools.hasIndexTools || this.hasQueuedTurn) return;
      this.hasQueuedTurn = true;
      return host.followUp(INDEX_REQUEST);
    }
    const cli = findIndexer(workspace, packageFoldersOf(workspace.invocation));
    if (cli) this.#indexer.request((signal) => runIndexer(cli, INDEXER_HOST, workspace, signal));
    else this.#runtime.tellOnce(session, NO_INDEXER);
  }
}
