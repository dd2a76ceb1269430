// What setting up one agent, or undoing that, would do. Nothing is written until all of it is known.
import { existsSync } from "node:fs";
import { readText } from "../../lib/files.ts";
import type { Invocation } from "../../settings/places.ts";
import type { Extra } from "./config-file.ts";

export interface FileChange {
  path: string;
  /** The file's new text, which is empty if nothing is left of it. Absent if it needs no change. */
  text: string | undefined;
  /** For a file that must have these permissions. */
  mode?: number;
  /** What it has that keeps the agent from reading it. */
  unreadable?: Extra[];
}

/** Work on a folder of Sluice's own, which is done before any file is written. */
export interface Step {
  path: string;
  run(): void;
}

export interface Edit {
  /** The first is the one that makes the agent run Sluice. */
  files: [FileChange, ...FileChange[]];
  steps?: Step[];
  /** Whether the agent skips the hooks that it has now. */
  isUntrusted?: boolean;
  /** Whether the agent's files named Sluice before. */
  wasThere: boolean;
  /** The command or the path that the agent will run. */
  entry: string;
  notes?: string[];
  /** What keeps Sluice from working there and only the user may change, with the fix. */
  obstacles?: string[];
}

export interface Job {
  invocation: Invocation;
  /** The agent's. */
  folder: string;
  /** Sluice's. */
  home: string;
  remove: boolean;
  /** What a file had before setup that removal would otherwise take for Sluice's. It outlasts the command. */
  ownIn(path: string): Set<string>;
}

/** A file that is all Sluice's. */
export const ownFile = (path: string, text: string): FileChange => ({
  path,
  text: text === (existsSync(path) ? readText(path) : "") ? undefined : text,
});
