import { lazily } from "../../../lib/lazily.ts";
import type { Scope } from "../../../settings/load.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";

export interface Start {
  /** A key prefix or a tab's title. */
  tab?: string;
  scope?: Scope;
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

/** Resolves when the screen closes. Where there can be none, it gives the settings as text. */
export const openSettings = async (runtime: Runtime, session: Session, start: Start): Promise<string | undefined> =>
  (await loadScreen()).showSettings(runtime, session, start);
