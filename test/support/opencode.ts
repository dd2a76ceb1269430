// Calls the plugin's hooks as OpenCode does, and keeps its sessions. test/agents has the real one.
import fs from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import sluice from "../../shim/agents/opencode/plugin.ts";

const DEFAULT_RULES = { "*": "allow", external_directory: "ask" };

export const rulesOf = (permissions) =>
  Object.entries(permissions).flatMap(([permission, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : rule).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    })),
  );

/** `skills` are the names that it lists by itself. `intercept` sees each request to its server first. */
export async function startOpenCode(home, { skills = [], config = {}, intercept = (_) => {} } = {}) {
  vi.stubEnv("HOME", home);
  const directory = path.join(home, "project");
  fs.mkdirSync(directory, { recursive: true });
  const [sessions, toasts] = [new Map(), []];
  let clock = 100_000;

  async function serve({ url, body }) {
    await intercept(url);
    const [, resource, session, , message] = url.split("/");
    if (resource === "agent")
      return [{ name: "build", permission: [DEFAULT_RULES, config.permission].flatMap(rulesOf) }];
    if (resource === "skill") return skills.map((name) => ({ name, description: name }));
    if (resource === "tui") return toasts.push(body.message);
    if (!message) return sessions.get(session);
    const stored = sessions.get(session).find(({ info }) => info.id === message);
    const parts = [...stored.parts.filter(({ id }) => id !== body.id), JSON.parse(JSON.stringify(body))];
    stored.parts = parts.sort((a, b) => (a.id < b.id ? -1 : 1));
    return body;
  }
  const call = async (request) => ({ data: structuredClone(await serve(request)) });
  const hooks = await sluice({ client: { _client: { get: call, post: call, patch: call } }, directory, worktree: "/" });
  onTestFinished(() => hooks.dispose());
  await hooks.config(config);

  function open(stored = []) {
    const sessionID = `ses_${clock++}`;
    sessions.set(sessionID, stored);
    for (const one of stored.flatMap(({ info, parts }) => [info, ...parts])) one.sessionID = sessionID;
    function messageOf(role, parts, more = {}) {
      const info = { id: `msg_${clock}`, sessionID, role, agent: "build", time: { created: clock++ }, ...more };
      return { info, parts: parts.map((part) => ({ id: `prt_${clock++}`, sessionID, messageID: info.id, ...part })) };
    }
    const reply = (parts, more) => stored.push(messageOf("assistant", [{ type: "step-start" }, ...parts], more));
    let start = 0;

    async function runTool({ tool, args, run }) {
      const call = { tool, sessionID, callID: `call_${clock++}` };
      const state = { input: args, time: { start: clock } };
      try {
        await hooks["tool.execute.before"](call, { args });
        const context = { sessionID, abort: new AbortController().signal };
        const output = run ? run(args) : { output: await hooks.tool[tool].execute(args, context), metadata: {} };
        await hooks["tool.execute.after"]({ ...call, args }, output);
        return { type: "tool", ...call, state: { ...state, status: "completed", ...output } };
      } catch (error) {
        return { type: "tool", ...call, state: { ...state, status: "error", error: error.message } };
      }
    }

    async function transform(messages) {
      const output = { messages: structuredClone(messages) };
      await hooks["experimental.chat.messages.transform"]({}, output);
      return output.messages;
    }

    return {
      stored,
      async prompt(part) {
        const { info, parts } = messageOf("user", [{ type: "text", ...part }]);
        await hooks["chat.message"]({ sessionID }, { message: info, parts });
        stored.push(structuredClone({ info, parts }));
      },
      /** The messages that the model is sent next. */
      request: () => transform(stored.slice(start)),
      /** The model makes these calls at once. `run` stands for a tool of OpenCode's. Gives their stored states. */
      async call(...calls) {
        const parts = await Promise.all(calls.map(runTool));
        reply(parts, { finish: "tool-calls" });
        return parts.map(({ state }) => state);
      },
      async compact() {
        const asking = messageOf("user", [{ type: "compaction" }]);
        const head = stored.slice(start);
        start = stored.push(asking) - 1;
        await hooks["experimental.session.compacting"]({ sessionID });
        await transform(head);
        reply([{ type: "text", text: "A summary." }], { summary: true, finish: "stop", parentID: asking.info.id });
        stored.push(messageOf("user", [{ type: "text", text: "Continue.", synthetic: true }]));
      },
      async finish() {
        reply([{ type: "text", text: "Done." }], { finish: "stop" });
        await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
      },
    };
  }
  return { open, toasts, hooks, directory };
}

/** The user's texts since the model's last reply. */
export const newsIn = (messages) =>
  messages
    .slice(messages.findLastIndex(({ info }) => info.role === "assistant") + 1)
    .flatMap(({ parts }) => parts.map(({ text }) => text))
    .join("\n");
