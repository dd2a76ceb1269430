// `sluice hook`, sent the events that Claude Code and Codex send.
import { exec } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { sluice } from "../../support/cli.ts";
import { writeTree } from "../../support/files.ts";
import { hookSession } from "../../support/hook.ts";
import { type Conversation, type Driver, replyOf } from "../driver.ts";
import { homeFor } from "./home.ts";

const NATIVE_FOLDERS = { claude: ".claude/skills", codex: ".agents/skills" };

/** `given` is what the hook has added so far, from which the model learns how to read a `skill://` location. */
function conversationOf(agent, home, id, given = []): Conversation {
  const session = hookSession({ agent, home, id });
  async function send(event) {
    const { context, systemMessage } = await session.send(event);
    given.push(context);
    return replyOf(context, systemMessage);
  }
  const ask = (prompt, more = {}) => send({ hook_event_name: "UserPromptSubmit", prompt, ...more });
  const toolCall = (tool_name, tool_input, more = {}) =>
    send({ hook_event_name: "PostToolUse", tool_name, tool_input, ...more });

  async function read(location) {
    const isAddress = location.startsWith("skill://");
    const command = isAddress
      ? /run: (.*) LOCATION/.exec(given.join("\n"))[1].concat(" ", location)
      : `cat ${location}`;
    const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home } };
    const { code, stdout, stderr } = await promisify(exec)(command, options).catch((failure) => failure);
    if (code) return stderr;
    await (agent === "claude" && !isAddress
      ? toolCall("Read", { file_path: location })
      : toolCall("Bash", { command }));
    return stdout;
  }

  return {
    home,
    ask,
    refresh: () => sluice(["refresh"], { home }),
    read: (...locations) => Promise.all(locations.map(read)),
    delegate: (task) => ask(task, { agent_id: "child" }),
    notify: (words) => ask(`<task-notification>\n<result>${words}</result>\n</task-notification>`),
    async askAndCompact(prompt) {
      await ask(prompt);
      return send({ hook_event_name: "SessionStart", source: "compact" });
    },
    async fork() {
      await send({ hook_event_name: "SessionStart", source: "fork", session_id: `fork of ${id}` });
      return conversationOf(agent, home, `fork of ${id}`, [...given]);
    },
  };
}

export const hookDriver = (agent: "claude" | "codex"): Driver => ({
  // Only Claude Code sends the end of background work as a prompt.
  cannot: agent === "codex" ? ["status", "notifications"] : ["status"],
  async open(setup) {
    const home = homeFor(setup);
    writeTree(path.join(home, NATIVE_FOLDERS[agent]), setup.native ?? {});
    return conversationOf(agent, home, "one");
  },
});
