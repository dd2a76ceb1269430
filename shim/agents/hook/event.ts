import * as z from "zod";

/** The part of an event that Claude Code and Codex share. */
export const HookEvent = z.object({
  hook_event_name: z.string(),
  session_id: z.string().default(""),
  agent_id: z.string().min(1).optional().catch(undefined),
  cwd: z.string().optional(),
  source: z.string().optional(),
  prompt: z.string().default(""),
  tool_input: z.unknown().optional(),
});
export type HookEvent = z.infer<typeof HookEvent>;

export const HookAgent = z.enum(["claude", "codex"], "--agent must be claude or codex").optional();
export type HookAgent = z.infer<typeof HookAgent>;

/** Past this, Claude Code gives the model only a preview, and Codex cuts out the middle. */
export const REPLY_BYTES = 10_000;
