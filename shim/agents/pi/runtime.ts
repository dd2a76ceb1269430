import { amongHostSkills } from "../../catalog/local/finders.ts";
import { keptCurrent, type Workspace, workspaceOpener } from "../../catalog/workspace.ts";
import { type History, historyOf } from "../../conversation/marker.ts";
import { Notices } from "../../conversation/notices.ts";
import { lazily } from "../../lib/lazily.ts";
import { Memory } from "../../pipeline/memory.ts";
import type { ModelTool } from "../../pipeline/model-tools.ts";
import { TOOL_PARAMETERS } from "../../pipeline/tool-parameters.ts";
import { type Capabilities, type OpenConversation, PLAIN_AGENT } from "../../pipeline/types.ts";
import type { Host } from "./host/host.ts";
import { modelsOf } from "./host/models.ts";
import { resultDetailsOf } from "./host/output-messages.ts";
import { recentOf } from "./host/recent.ts";
import type { Session } from "./host/session.ts";
import { Overrides } from "./overrides.ts";
import type { LoadToolkit } from "./screen/toolkit.ts";
import { viewChoicesOf } from "./view-choice.ts";

/** One loaded extension: its host, and that host's sessions as the pipeline takes them. */
export class Runtime {
  readonly host: Host;
  readonly overrides: Overrides;
  readonly memory: Memory;
  readonly loadToolkit: LoadToolkit;
  /** Started when it is first needed. */
  readonly indexWatch = lazily(async () => new (await import("./index-watch.ts")).IndexWatch(this));
  /** Set once the sidecar's tools are registered, which cannot be undone. */
  hasSidecar = false;
  /** Set once there is an index to watch. */
  hasIndex = (_: Workspace): boolean => false;
  readonly #notices = new Notices();
  readonly #open: ReturnType<typeof keptCurrent>;

  constructor(host: Host, lifetime: AbortSignal, loadToolkit: LoadToolkit) {
    this.host = host;
    this.loadToolkit = loadToolkit;
    this.overrides = new Overrides(host);
    this.memory = new Memory(lifetime);
    const hostSkills = amongHostSkills(host.name === "pi" ? "Pi" : "OMP", host.skillPaths);
    this.#open = keptCurrent(workspaceOpener(lifetime, hostSkills));
  }

  /** As the settings stand now, so a change needs no restart. OMP keeps one extension across sessions and folders. */
  readonly workspaceOf = (session: Session): Promise<Workspace> => {
    const { cwd, trustsProject } = session;
    const overridden = this.overrides.of(session);
    const next = this.#open({ env: process.env, cwd, host: this.host.name, trustsProject });
    return next.then((workspace) => this.overrides.applyTo(workspace, overridden));
  };

  /** `arriving` is text that comes with this prompt, and is not in the session yet. */
  async conversationOf(session: Session, arriving = ""): Promise<OpenConversation> {
    const workspace = await this.workspaceOf(session);
    // Most events need neither, and each is a walk of the whole branch.
    let history: History | undefined;
    let texts: string[] | undefined;
    const visible = () => {
      texts ??= [...session.visibleTexts(), arriving];
      return texts;
    };
    return {
      id: session.id,
      workspace,
      memory: this.memory,
      notices: this.#notices,
      get history() {
        history ??= historyOf(session.markers());
        return history;
      },
      get views() {
        return viewChoicesOf(session);
      },
      visible,
      sees: (text) => visible().some((seen) => seen.includes(text)),
      recent: () => recentOf(session),
      resultDetails: () => resultDetailsOf(session),
    };
  }

  capabilitiesOf(session: Session, workspace: Workspace): Capabilities {
    const { host } = this;
    const tools = host.tools.active();
    return {
      ...PLAIN_AGENT,
      promptMs: host.promptBudgetMs,
      refusesPrompts: true,
      replacesResults: true,
      hasGuidance: true,
      // A subagent is given its task whole, and no skills.
      takesOffers: (tools.includes("read") || tools.includes("bash")) && !host.subagents.isChild,
      tools,
      hasSidecar: this.hasSidecar,
      hasIndex: this.hasIndex(workspace),
      models: modelsOf(session, host),
    };
  }

  addTool(tool: ModelTool): void {
    const { name, label, description } = tool;
    this.host.addTool({
      name,
      label,
      description,
      parameters: TOOL_PARAMETERS[name]!,
      run: async (args, session, signal) =>
        tool.run(tool.input.parse(args) as never, await this.conversationOf(session), signal),
    });
  }

  /** Shows these notices, and any that are waiting. */
  tell(session: Session, notices: string[] = []): void {
    for (const notice of [...notices, ...this.#notices.take()])
      if (!this.host.subagents.tellParent(session, notice)) session.tell(`Sluice: ${notice}`, "warning");
  }

  tellOnce(session: Session, notice: string): void {
    this.#notices.once(notice);
    this.tell(session);
  }
}
