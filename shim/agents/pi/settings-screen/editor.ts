import { messageOf } from "../../../../shared/errors.ts";
import type { Workspace } from "../../../catalog/workspace.ts";
import { type Ask, allow } from "../../../settings/consent.ts";
import type { Scope } from "../../../settings/load.ts";
import type { Written } from "../../../settings/save.ts";
import type { SettingKey } from "../../../settings/schema.ts";
import { storeFor } from "../../../settings/stores.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { Page, Screen } from "../screen/screen.ts";
import type { Hints } from "./hints.ts";
import { type Layered, layeredOf } from "./layered.ts";
import { shortPath } from "./text.ts";

/** The selected scope's file at one moment. */
export interface ScopeFile {
  scope: Scope;
  path: string;
  fullPath: string;
  written: Written;
  /** Why it cannot be changed, if it cannot. */
  refusal?: string;
  layered(key: SettingKey): Layered;
  /** Whether what the file gives for a key waits for consent. */
  needsConsent(key: SettingKey): boolean;
}

/** What choosing a row does. */
export type Action = () => Promise<unknown>;

/** Runs `work` and gives the reason if it fails. */
export async function problemOf(work: Action): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    // A YAML error goes on to quote its source.
    return messageOf(error).replace(/:\n.*/s, ".");
  }
}

/** What every step of the screen works with. */
export class Editor {
  readonly screen: Screen;
  readonly hints: Hints;
  readonly clearOverrides: () => void;
  scope: Scope;
  /** Of the open tab's keys, which decides the files. */
  prefix = "";
  readonly #workspace: () => Promise<Workspace>;

  constructor(screen: Screen, scope: Scope, hints: Hints, runtime: Runtime, session: Session) {
    this.screen = screen;
    this.scope = scope;
    this.hints = hints;
    this.clearOverrides = () => runtime.overrides.replace(session, {});
    this.#workspace = () => runtime.workspaceOf(session);
  }

  async read(): Promise<ScopeFile> {
    const { scope } = this;
    const workspace = await this.#workspace();
    let written: Written = {};
    const refusal = await problemOf(async () => {
      written = await storeFor(this.prefix).read(workspace.invocation, scope);
    });
    const fullPath = storeFor(this.prefix).pathOf(workspace.invocation, scope);
    const path = shortPath(fullPath, workspace.invocation.cwd);
    const needsConsent = (key: SettingKey) =>
      scope === "project" && key in written && workspace.settings.asks.some((ask) => ask.key === key);
    const layered = (key: SettingKey) => layeredOf(workspace, key, scope);
    return { scope, path, fullPath, written, refusal, needsConsent, layered };
  }

  async save(changes: Written): Promise<void> {
    const { invocation } = await this.#workspace();
    const problem = await problemOf(() => storeFor(this.prefix).save(invocation, this.scope, changes));
    if (problem) throw new Error(`Nothing was saved. ${problem}`);
    if (this.scope === "global") return;
    // To choose a value is to consent to it. A list may still hold items that the user did not write.
    const isChosen = ({ key, folder }: Ask) =>
      !folder && Object.entries(changes).some(([one, value]) => one === key && !Array.isArray(value));
    allow(invocation, (await this.#workspace()).settings.asks.filter(isChosen));
  }

  /** What a feature offers for a key. If it fails, values can still be typed. */
  async suggestions(key: SettingKey) {
    let offered: { value: string; note?: string }[] = [];
    const problem = await problemOf(async () => {
      offered = (await this.hints[key]?.suggest?.(this.scope)) ?? [];
    });
    return { notes: new Map(offered.map(({ value, note }) => [value, note])), problem };
  }

  /** Asks for text until `take` accepts it, keeping the draft. False if the user backs out. */
  async ask(page: Page, initial: string, take: (text: string) => Promise<void>): Promise<boolean> {
    let draft = initial;
    let problem: string | undefined;
    do {
      const text = await this.screen.enter({ ...page, problem }, draft);
      if (text === undefined) return false;
      draft = text;
      problem = await problemOf(() => take(text.trim()));
    } while (problem);
    return true;
  }
}
