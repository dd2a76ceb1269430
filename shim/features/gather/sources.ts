import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isOld } from "../../catalog/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { statOf } from "../../lib/files.ts";
import { attempt } from "../../lib/leftovers.ts";
import type { GatherSettings } from "../../settings/gather-sources.ts";
import type { Settings } from "../../settings/schema.ts";

export type OutsideSource = GatherSettings & {
  command: string[];
  timeoutMs: number;
  ttl: number;
  isInstalled: boolean;
};

const MINUTE = 60_000;

/** A pattern says by itself what the user is after. A hint is also an everyday word of programming, so it takes several. */
const PRESETS: GatherSettings[] = [
  {
    id: "limitless",
    description: "personal memory: meetings, conversations and lifelogs",
    command: ["limitless", "lifelogs", "search", "--limit", "5", "--format", "json", "--", "{query}"],
    patterns: [
      "what did (I|we) (discuss|talk|say|mention)",
      "(yesterday|last week|today).s (meeting|conversation|call)",
      "lifelog|pendant",
      "(told me|mentioned|said) about",
    ],
    hints: ["meeting", "conversation", "daily", "yesterday", "last week", "recording"],
    timeoutMs: 10_000,
    ttl: 30 * MINUTE,
    fallback: "pieces",
    briefing: "Search for relevant conversations about {query}",
  },
  {
    id: "research",
    description: "online documentation and fact checks",
    command: ["research", "docs", "-t", "{query}", "--format", "json"],
    patterns: [
      "(?<!(write|add|update|generate|create|improve|fix) (the |some )?)(docs|documentation) for",
      "fact-check|is it true",
      "best practice|implementation guide",
      "pex",
      "how do I implement",
    ],
    hints: ["documentation", "how to", "verify|confirm", "api|sdk|library|framework", "medical", "grounding"],
    timeoutMs: 15_000,
    ttl: 60 * MINUTE,
    fallback: "pieces",
  },
  {
    id: "pieces",
    description: "the user's saved code and work history",
    command: ["pieces", "ask", "--ltm", "--", "{query}"],
    patterns: [
      "code I wrote",
      "previous solution|saved snippet",
      "ltm|long-term memory|work history",
      "what was I working on",
    ],
    hints: ["my code", "my implementation", "saved", "snippet"],
    timeoutMs: 8000,
    ttl: 15 * MINUTE,
    fallback: "limitless",
    briefing: "Find related code I've written about {query}",
  },
];

const isProgram = (path: string): boolean =>
  !!statOf(path)?.isFile() && attempt(() => accessSync(path, constants.X_OK)).length === 0;

/** A relative folder on the PATH would let a cloned repository supply the program. */
const locate = (program: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined =>
  (isAbsolute(program)
    ? [program]
    : PATH.split(delimiter)
        .filter(isAbsolute)
        .map((folder) => join(folder, program))
  ).find(isProgram);

/** The presets and the user's own, installed or not. */
export function outsideSources(settings: Settings, env: NodeJS.ProcessEnv): OutsideSource[] {
  const merged = new Map<string, GatherSettings>();
  for (const source of settings["gather.enabled"] ? [...PRESETS, ...settings["gather.sources"]] : []) {
    const given = Object.entries(source).filter(([, value]) => value !== undefined);
    merged.set(source.id, { ...merged.get(source.id), ...Object.fromEntries(given), id: source.id });
  }
  return [...merged.values()].flatMap(({ command: [program, ...args] = [], enabled = true, ...source }) => {
    if (!program || !enabled) return [];
    const path = locate(program, env);
    return {
      timeoutMs: 10_000,
      ttl: 15 * MINUTE,
      ...source,
      command: [path ?? program, ...args],
      isInstalled: path !== undefined,
    };
  });
}

export const describeSources = (sources: OutsideSource[]): string =>
  sources.map(({ id, description }) => (description ? `${id} (${description})` : id)).join(", ");

/** The sources whose programs are there. The PATH is not searched again for every prompt. */
export class InstalledSources {
  #last?: { settings: unknown; at: number; sources: OutsideSource[] };

  in({ settings, invocation }: Workspace): OutsideSource[] {
    if (this.#last?.settings !== settings || isOld(this.#last.at)) {
      const sources = outsideSources(settings.values, invocation.env).filter(({ isInstalled }) => isInstalled);
      this.#last = { settings, at: Date.now(), sources };
    }
    return this.#last.sources;
  }
}
