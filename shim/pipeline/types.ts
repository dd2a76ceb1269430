import type { Specifier } from "../../shared/activation/resolver.ts";
import type { Savings } from "../../shared/api/savings.ts";
import type { Conversation } from "../conversation/conversation.ts";
import type { Choice } from "../conversation/marker.ts";
import type { Accepted, Opened, Prepared } from "../features/activation/prepare.ts";
import type { Offer } from "../features/selection/offers.ts";
import type { HostModels } from "../features/selection/scorer.ts";
import type { FileChange } from "../features/sidecar/marker-guard.ts";
import type { Replacement, ToolResult } from "../features/sidecar/result.ts";
import type { Memory } from "./memory.ts";
import type { PastOutputEvent, PastOutputPlan } from "./past-outputs.ts";

/** What a prompt names, fetched at its submission, and how much longer the agent will wait. */
export interface Submitted extends Prepared {
  leftMs: number;
}

export type AgentEvent =
  | { type: "start" }
  /** Only from an agent that tells of a prompt before it is sent, when it can still be refused. */
  | { type: "submit"; text: string; accepted?: Accepted; progress?(text: string): void }
  | { type: "prompt"; text: string; submitted?: Submitted }
  /** `hasFalseEnd` is for a call that has run, and whose output the agent has cut short without saying so. */
  | { type: "tool-call"; tool: string; input: Record<string, unknown>; changes?: FileChange[]; hasFalseEnd?: boolean }
  | { type: "tool-result"; result: ToolResult }
  /** The model is about to be called again within a run, or with `isOpening`, before any prompt. */
  | { type: "tool-round"; isOpening?: boolean }
  /** `requested` is what the plans of the current run have asked for. */
  | { type: "compaction"; requested: Specifier[] }
  | { type: "run-end" }
  | PastOutputEvent;

export type EventOf<Type> = Extract<AgentEvent, { type: Type }>;

/** What an agent can do. */
export interface Capabilities {
  /** The most text that one event can add. */
  replyBytes: number;
  /** How long it waits for a prompt's plan. */
  promptMs: number;
  refusesPrompts: boolean;
  replacesResults: boolean;
  /** Whether a tool call waits for our answer, which can fetch its file, change it or refuse it. */
  waitsForFiles: boolean;
  /** The only folders in which its own tools can open a file, if there is such a limit. */
  readableFolders?: string[];
  /** Whether it asks the user before a read outside the project, unless we say that the file is a skill's. */
  asksBeforeReads?: boolean;
  /** Whether the user can take back earlier prompts without our knowing, and with them what they loaded. */
  rewindsUnseen?: boolean;
  /** Whether its system prompt explains skills, so that no message has to. */
  hasGuidance: boolean;
  takesOffers: boolean;
  /** The tools that the model has, ours included. */
  tools: readonly string[];
  /** Whether it has the tools that reach captured output. */
  hasSidecar: boolean;
  /** Whether it has a current index of the code, and is to be steered to it. */
  hasIndex: boolean;
  /** The skills that it offers by itself, and those of them that it also loads for a bare `$name`. */
  native?: { offered: ReadonlySet<string>; loaded: ReadonlySet<string> };
  /** Whether its own list of skills has no descriptions. */
  listsNamesOnly?: boolean;
  models?: HostModels;
}

/** An agent that takes any text, and has nothing else of ours. */
export const PLAIN_AGENT: Capabilities = {
  replyBytes: Infinity,
  promptMs: 600_000,
  refusesPrompts: false,
  replacesResults: false,
  waitsForFiles: true,
  hasGuidance: false,
  takesOffers: true,
  tools: [],
  hasSidecar: false,
  hasIndex: false,
};

/** A conversation, with what this process remembers of it between events. */
export interface OpenConversation extends Conversation {
  memory: Memory;
}

export interface Plan extends PastOutputPlan {
  /** For the model, in order. */
  texts: string[];
  /** What did not fit in `texts`, which point to a file of it. */
  spilled: string[];
  loaded: Opened[];
  /** Asked for again, and still in view. */
  reused: Opened[];
  failures: Prepared["failures"];
  offers: Offer[];
  /** The skills that a tool call opens. */
  read: Choice[];
  /** What it adds to the conversation, and what it spares it. */
  savings?: Partial<Savings>;
  /** For the user. */
  notices: string[];
  /** Why the prompt or the tool call must not go on. */
  refusal?: string;
  /** To hand back with the prompt. */
  submitted?: Submitted;
  /** The tool call only reads a skill's file, so the user need not be asked. */
  isAllowed?: boolean;
  /** A tool call's changed arguments. */
  input?: Record<string, unknown>;
  /** What takes a tool result's place. */
  output?: Replacement;
}

/** The part of a plan that one step decides. */
export type Step<Type> = (
  event: EventOf<Type>,
  conversation: OpenConversation,
  capabilities: Capabilities,
) => Promise<Partial<Plan>>;
