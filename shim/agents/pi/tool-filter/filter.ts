import type { Workspace } from "../../../catalog/workspace.ts";
import { ENTRY_FORMAT } from "../../../conversation/entry-format.ts";
import { modelsOf } from "../host/models.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { accessOf, type ToolAccess, type Unit } from "./access.ts";
import { type Change, LEDGER_TYPE, ledgerOf } from "./ledger.ts";
import { type Grant, grantAll, namedIn, pickTools } from "./pick.ts";

/** Chooses a branch's outside tools, and keeps the host's list in step with the choice. */
export class ToolFilter {
  readonly #runtime: Runtime;
  /** Stored once their prompt is, so that going back to before that prompt undoes them. */
  #unsaved: object[] = [];
  /** The host's list outlasts a rewind, and the branch's record of what we took out of it does not. */
  readonly #withheld = new Set<string>();
  #round = { task: "", scored: new Set<string>(), nextBest: [] as Grant[] };
  #queue: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  #record(change: Change): void {
    this.#unsaved.push({ format: ENTRY_FORMAT, ...change });
  }

  save(): void {
    for (const entry of this.#unsaved.splice(0)) this.#runtime.host.remember(LEDGER_TYPE, entry);
  }

  #ledger(session: Session) {
    const ledger = ledgerOf([...session.remembered(LEDGER_TYPE), ...this.#unsaved]);
    return { ...ledger, withheld: ledger.withheld.union(this.#withheld) };
  }

  access({ invocation, settings }: Workspace, session: Session): ToolAccess {
    return accessOf(this.#runtime.host.tools.outside(invocation), this.#ledger(session), settings);
  }

  #grant(added: Grant[]): void {
    if (added.length > 0) this.#record({ added });
  }

  #closed(workspace: Workspace, session: Session): { units: Unit[]; closed: Unit[] } {
    const { units, allowance } = this.access(workspace, session);
    return { units, closed: units.filter(({ tools }) => !tools.every(allowance)) };
  }

  async #score(workspace: Workspace, session: Session): Promise<void> {
    const { values } = workspace.settings;
    const round = this.#round;
    const isOnce = values["tools.cadence"] === "initial";
    const scored = isOnce ? round.scored.union(this.#ledger(session).scored) : round.scored;
    const { units, closed } = this.#closed(workspace, session);
    const open = closed.filter(({ name }) => !scored.has(name));
    const conversation = await this.#runtime.conversationOf(session);
    const select = conversation.memory.decisions.about("tools", conversation, modelsOf(session, this.#runtime.host));
    const { grants, nextBest = [], hasFailed } = await pickTools(round.task, units, open, values, select);

    this.#runtime.tell(session);
    for (const { name } of open) round.scored.add(name);
    round.nextBest.push(...nextBest);
    this.#grant(grants);
    if (isOnce && !hasFailed && open.length > 0) this.#record({ scored: open.map(({ name }) => name) });
  }

  /** Scores the tools that have not yet been scored for this prompt. Calls that overlap cost one round. */
  scoreLateTools(workspace: Workspace, session: Session): Promise<void> {
    const scoring = this.#queue.then(() => this.#score(workspace, session));
    this.#queue = scoring.catch(() => {});
    return scoring;
  }

  async #apply(workspace: Workspace, session: Session): Promise<void> {
    const { tools, allowance } = this.access(workspace, session);
    const direct = tools.filter(({ isIndirect }) => !isIndirect);
    const add = direct.filter((tool) => !tool.isActive && allowance(tool)).map(({ name }) => name);
    const remove = direct.filter((tool) => tool.isActive && !allowance(tool)).map(({ name }) => name);
    for (const name of remove) this.#withheld.add(name);
    if (remove.length > 0) this.#record({ withheld: remove });
    await this.#runtime.host.tools.change({ add, remove });
  }

  async forPrompt(prompt: string, workspace: Workspace, session: Session): Promise<void> {
    const first = session.firstPrompt();
    if (!this.#ledger(session).isInForce) {
      const { closed } = this.#closed(workspace, session);
      this.#record({ added: first === undefined ? [] : grantAll(closed, "available before filtering was on") });
    }
    const task = workspace.settings.values["tools.cadence"] === "initial" ? (first ?? prompt) : prompt;
    this.#round = { task, scored: new Set(), nextBest: [] };
    this.#grant(grantAll(namedIn(prompt, this.#closed(workspace, session).closed), "named in the prompt"));
    await this.scoreLateTools(workspace, session);
    await this.#apply(workspace, session);
  }

  async betweenTurns(workspace: Workspace, session: Session): Promise<void> {
    const { values } = workspace.settings;
    if (values["tools.cadence"] === "tool-round") this.#grant(this.#round.nextBest.splice(0, values["tools.maxAdded"]));
    await this.scoreLateTools(workspace, session);
    await this.#apply(workspace, session);
  }

  /** Whether tools are being filtered on this branch, as they are from the first prompt with the setting on. */
  isInForce(session: Session): boolean {
    return this.#ledger(session).isInForce;
  }

  hasWithheld(tool: string, session: Session): boolean {
    return this.#ledger(session).withheld.has(tool);
  }

  /** Gives back what was withheld, if filtering has been turned off since. */
  async release(workspace: Workspace, session: Session): Promise<void> {
    if (this.#withheld.size === 0 && !this.isInForce(session)) return;
    const inactive = this.access(workspace, session).tools.filter((tool) => !tool.isActive && !tool.isIndirect);
    this.#withheld.clear();
    this.#record({ isReleased: true });
    await this.#runtime.host.tools.change({ add: inactive.map(({ name }) => name), remove: [] });
  }
}
