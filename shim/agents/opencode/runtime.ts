import { foldName } from "../../../shared/records/names.ts";
import { snapshotRootOf } from "../../catalog/snapshot-cache.ts";
import { keptCurrent, type Workspace, workspaceOpener } from "../../catalog/workspace.ts";
import { Notices } from "../../conversation/notices.ts";
import { specifierOf } from "../../features/activation/prepare.ts";
import { Memory } from "../../pipeline/memory.ts";
import type { ModelTool } from "../../pipeline/model-tools.ts";
import { commit, plan } from "../../pipeline/plan.ts";
import { type AgentEvent, type Capabilities, type OpenConversation, PLAIN_AGENT } from "../../pipeline/types.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import { actionOn, hasTool, mayOpen } from "./permissions.ts";
import { Run } from "./run.ts";
import { type Client, type Server, serverOf } from "./server.ts";

export interface PluginInput {
  client: Client;
  directory: string;
  /** The repository's top, or `/` outside one. */
  worktree: string;
}

/** OpenCode would wait for ever, and shows nothing meanwhile. */
const PROMPT_MS = 15_000;

/** One loaded plugin, which serves one folder: its sessions as the pipeline takes them. */
export class Runtime {
  readonly server: Server;
  readonly memory: Memory;
  readonly notices = new Notices();
  readonly cwd: string;
  readonly worktree: string;
  /** The folders that OpenCode counts as the project. */
  readonly project: string[];
  /** The cache of skills. */
  readonly cache: string;
  readonly workspace: () => Promise<Workspace>;
  /** Those of ours that are registered. */
  tools: ModelTool[] = [];
  mcpServers: string[] = [];
  readonly #runs = new Map<string, Promise<Run>>();
  /** OpenCode reads its agents and skills once, and loads its plugins again when it reads them again. */
  #setup?: ReturnType<Server["setup"]>;

  constructor({ client, directory, worktree }: PluginInput, lifetime: AbortSignal) {
    const invocation: Invocation = { env: process.env, cwd: directory, agent: "opencode", trustsProject: true };
    const open = keptCurrent(workspaceOpener(lifetime));
    this.server = serverOf(client);
    this.memory = new Memory(lifetime);
    this.cwd = directory;
    this.worktree = worktree;
    this.project = worktree === "/" ? [directory] : [directory, worktree];
    this.cache = snapshotRootOf(homeOf(invocation));
    this.workspace = () => open(invocation);
  }

  runOf(session: string): Promise<Run> {
    const running = this.#runs.get(session);
    if (running) return running;
    const memory = new Memory(this.memory.lifetime, this.memory);
    const run = this.server.messages(session).then((stored) => new Run(session, memory, stored));
    this.#runs.set(session, run);
    run.catch(() => this.#runs.delete(session));
    return run;
  }

  /** Forgets a session's run, and gives it if there was one. */
  endRun(session: string): Promise<Run> | undefined {
    const run = this.#runs.get(session);
    this.#runs.delete(session);
    return run;
  }

  async conversationOf(run: Run): Promise<OpenConversation> {
    return run.read({ workspace: await this.workspace(), notices: this.notices });
  }

  async #capabilitiesOf(agent: string | undefined): Promise<Capabilities> {
    this.#setup ??= this.server.setup();
    this.#setup.catch(() => {
      this.#setup = undefined;
    });
    const { agents, skills } = await this.#setup;
    const rules = agents.find(({ name }) => name === agent)?.permission ?? [];
    const tools = ["read", "bash", "skill", ...this.tools.map(({ name }) => name)].filter((one) => hasTool(rules, one));
    const listed = skills.filter((name) => tools.includes("skill") && actionOn(rules, "skill", name) !== "deny");
    return {
      ...PLAIN_AGENT,
      promptMs: PROMPT_MS,
      replacesResults: true,
      takesOffers: tools.includes("read") || tools.includes("skill_read"),
      tools,
      hasSidecar: tools.includes("context_search") && tools.includes("context_get"),
      native: { offered: new Set(listed.map(foldName)), loaded: new Set() },
      readableFolders: [...this.project, ...(mayOpen(rules, this.cache) ? [this.cache] : [])],
    };
  }

  /** Plans an event, and shows the user their part of the plan. A plan that is ready after `signal` counts for nothing. */
  async handle(event: AgentEvent, run: Run, signal: AbortSignal, agent = run.agent) {
    const [conversation, capabilities] = await Promise.all([this.conversationOf(run), this.#capabilitiesOf(agent)]);
    const planned = await plan(event, conversation, capabilities);
    this.server.tell(planned.notices);
    signal.throwIfAborted();
    const marker = commit(planned, conversation);
    run.requested.push(...[...planned.loaded, ...planned.reused].map(specifierOf));
    return { ...planned, marker };
  }
}
