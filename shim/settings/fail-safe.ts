// A setting that could not be read may have been the user's "no", so a default or a weaker layer must not say "yes".
import { isDeepStrictEqual } from "node:util";
import { KEYS, type SettingKey, type Settings } from "./schema.ts";

/** Stands for a View that the user may have chosen. No View can have this name. */
export const UNREADABLE_VIEW = "(unreadable)";

/** For each key that could not be read, the problem that says why. */
export type Unreadable = Map<SettingKey, string>;

interface Safe<Value> {
  value: Value;
  /** What the user is told is paused. */
  pauses?: string;
  /** Other keys without which this one cannot be acted on. */
  needs?: SettingKey[];
}

const DELETION = "deleting stored tool output";
const INDEXING = "background indexing";

/** The value that deletes, sends and widens nothing, for each key that can do one of those. */
const SAFE: { [Key in SettingKey]?: Safe<Settings[Key]> } = {
  "usage.enabled": { value: false, pauses: "usage counts" },
  "activation.requireAutoload": { value: true, pauses: "rules that load skills without autoload" },
  "activation.pathMode": { value: "hash", pauses: "showing paths to the model in Pi and OMP" },
  "activation.logPaths": { value: false, pauses: "logging paths" },
  "selection.view": { value: UNREADABLE_VIEW, pauses: "offers from a team that has Views" },
  "tools.allowSubagentInheritedTools": { value: false, pauses: "passing tools on to subagents" },
  "decision.model": {
    value: "none",
    pauses: "the decision model",
    needs: ["decision.baseUrl", "decision.maxPromptChars", "decision.maxDescriptionChars"],
  },
  "decision.failMode": { value: "closed" },
  "sidecar.retentionDays": { value: 0, pauses: DELETION },
  "sidecar.maxMb": { value: 0, pauses: DELETION },
  "sidecar.purgeOnShutdown": { value: false, pauses: DELETION },
  "gather.enabled": { value: false, pauses: "outside gather sources", needs: ["gather.sources"] },
  "gather.auto": { value: [], pauses: "gathering without asking", needs: ["gather.threshold"] },
  "codebase.autoIndex": { value: false, pauses: INDEXING },
  "codebase.autoIndexAfterWrite": { value: false, pauses: INDEXING },
};

/** The values with the safe ones in place, and for each key that this changed, the problem that is to blame. */
export function failSafe(given: Settings, unreadable: Unreadable): { values: Settings; paused: Unreadable } {
  const values = { ...given };
  const paused: Unreadable = new Map();
  for (const key of KEYS) {
    const safe = SAFE[key];
    const cause = [key, ...(safe?.needs ?? [])].map((one) => unreadable.get(one)).find(Boolean);
    if (!safe || !cause || isDeepStrictEqual(given[key], safe.value)) continue;
    Object.assign(values, { [key]: safe.value });
    paused.set(key, cause);
  }
  return { values, paused };
}

/** A problem, followed by what it has paused. */
export function withPauses(problem: string, paused: Unreadable): string {
  const pauses = new Set([...paused].flatMap(([key, cause]) => (cause === problem && SAFE[key]?.pauses) || []));
  return pauses.size > 0 ? `${problem} Paused meanwhile: ${[...pauses].join(", ")}.` : problem;
}
