import { lazily } from "../../../lib/lazily.ts";
import type { Hints } from "../../../settings/hints.ts";
import type { Scope } from "../../../settings/load.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { LoadToolkit } from "../screen/toolkit.ts";

export interface Start {
  /** A key prefix or a tab's title. */
  tab?: string;
  scope?: Scope;
}

export interface SettingsScreen {
  addHints(hints: (session: Session) => Promise<Hints>): void;
  /** Resolves when the screen closes. Where there can be none, it gives the settings as text. */
  open(session: Session, start?: Start): Promise<string | undefined>;
}

const loadScreen = lazily(() => import("./open.ts"));

const SCOPES = new Map<string, Scope>([
  ["global", "global"],
  ["project", "project"],
  ["local", "project"],
]);

/** Reads `[global|project|local] [tab]`, in either order. */
export function startOf(words: string[]): Start {
  const start: Start = {};
  for (const word of words.map((one) => one.toLowerCase())) {
    if (SCOPES.has(word)) start.scope = SCOPES.get(word);
    else start.tab = word;
  }
  return start;
}

export function settingsScreenOf({ workspaceOf, overrides }: Runtime, loadToolkit: LoadToolkit): SettingsScreen {
  const hinters: ((session: Session) => Promise<Hints>)[] = [];
  return {
    addHints: (hinter) => void hinters.push(hinter),
    async open(session, start = {}) {
      const { openSettings } = await loadScreen();
      const hints: Hints = Object.assign({}, ...(await Promise.all(hinters.map((hinter) => hinter(session)))));
      const clearOverrides = () => overrides.replace(session, {});
      return openSettings({
        clearOverrides,
        session,
        start,
        hints,
        loadToolkit,
        workspace: () => workspaceOf(session),
      });
    },
  };
}
