import type { ViewChoices } from "../catalog/views.ts";
import type { Workspace } from "../catalog/workspace.ts";
import type { History } from "./marker.ts";
import type { Notices } from "./notices.ts";

export interface Recent {
  /** The last few prompts that have been sent, oldest first. */
  prompts: string[];
  /** The absolute paths of the files that the agent has read or changed since the last of them. */
  files: string[];
}

/** A conversation so far, as each agent's adapter reads it from wherever that agent keeps it. */
export interface Conversation {
  id: string;
  workspace: Workspace;
  history: History;
  views: ViewChoices;
  notices: Notices;
  /** The prompts and hidden messages that the model still sees. */
  visible(): string[];
  /** Whether one of them has exactly this text. */
  sees(text: string): boolean;
  recent(): Recent;
  /** What was stored beside each tool result, and of those that were put away, on any branch. */
  resultDetails(): unknown[];
}
