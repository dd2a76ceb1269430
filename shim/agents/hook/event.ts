import * as z from "zod";

/** What Claude Code, Codex and Gemini CLI send a hook. Each client's own module reads `tool_response`. */
export const HookEvent = z.object({
  hook_event_name: z.string(),
  session_id: z.string().default(""),
  agent_id: z.string().min(1).optional().catch(undefined),
  agent_type: z.string().min(1).optional().catch(undefined),
  transcript_path: z.string().optional().catch(undefined),
  cwd: z.string().optional(),
  source: z.string().optional(),
  prompt: z.string().default(""),
  tool_name: z.string().default(""),
  tool_use_id: z.string().default(""),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z.unknown().optional(),
  /** What Claude Code shows the model of a call that failed. */
  error: z.string().catch(""),
});
export type HookEvent = z.infer<typeof HookEvent>;
