import type { Replacement, ToolResult } from "../../features/sidecar/result.ts";
import type { Capabilities } from "../../pipeline/types.ts";
import type { Invocation } from "../../settings/places.ts";
import type { HookEvent } from "./event.ts";

/** A hook's answer, as JSON for its client. */
export interface Reply {
  hookSpecificOutput?: object;
  [field: string]: unknown;
}

/** A tool's result that the client lets a hook replace. */
export interface Replaceable {
  result: Pick<ToolResult, "content" | "texts"> & Partial<ToolResult>;
  /** `context` is what else the event has for the model, for a client that would drop it. */
  replace(replacement: Replacement, context: string): Reply;
}

/** What sets one client's hooks apart from the others'. */
export interface Client {
  capabilities(invocation: Invocation): Partial<Capabilities>;
  /** The user's own words in a prompt. Nothing if it is not the user's. */
  promptOf(text: string): string | undefined;
  /** Makes text fit to be added to the context. */
  encode?(context: string): string;
  resultOf(event: HookEvent): Replaceable | undefined;
  refuse(reason: string): Reply;
  /** Gives a subagent this task in place of the one in the call, where no event of the subagent's has it. */
  delegate?(task: string, event: HookEvent): Reply;
}

export const textsIn = (content: ToolResult["content"]): string[] =>
  content.flatMap((part) => (part.type === "text" ? part.text : []));

export const contentOf = (text: string): ToolResult["content"] => [{ type: "text", text }];

/** As Claude Code and Codex both take it. */
export const denyCall = (reason: string): Reply => ({
  hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: reason },
});
