import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { SLUICE } from "./cli.ts";
import { tree } from "./scratch.ts";

/** One session of another agent, as its hook sees it. `launcher` is an argv to run the hook under. */
export function hookSession({ agent = "claude", home = tree(), env, id = "one", launcher = [], flags = [] }) {
  async function send(event) {
    const [program, ...args] = [...launcher, process.execPath, SLUICE, "hook", "--agent", agent, ...flags];
    const running = promisify(execFile)(program, args, {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, ...env },
    });
    running.child.stdin.end(JSON.stringify({ session_id: id, cwd: home, ...event }));
    const { stdout, stderr } = await running;
    expect(stderr).toBe("");
    const { hookSpecificOutput, systemMessage, ...rest } = JSON.parse(stdout || "{}");
    const { additionalContext: context = "", hookEventName: _, ...specific } = hookSpecificOutput ?? {};
    if (agent !== "gemini") expect(Buffer.byteLength(context)).toBeLessThanOrEqual(10_000);
    return { context, systemMessage, ...rest, ...specific };
  }
  return {
    home,
    sluiceHome: path.join(home, ".sluice"),
    send,
    ask: (prompt) => send({ hook_event_name: "UserPromptSubmit", prompt }),
    read: (file_path) => send({ hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path } }),
  };
}
