import type { ViewChoices } from "../catalog/views.ts";
import type { Workspace } from "../catalog/workspace.ts";
import type { History } from "./marker.ts";
import type { Notices } from "./notices.ts";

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
  /** What was stored beside each tool result, and of those that were put away, on any branch. */
  resultDetails(): unknown[];
}
