// `sluice hook`, sent the events that Claude Code, Codex and Gemini CLI send.
import { exec } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { sluice } from "../../support/cli.ts";
import { writeTree } from "../../support/files.ts";
import { hookSession } from "../../support/hook.ts";
import { type Conversation, type Driver, replyOf } from "../driver.ts";
import { homeFor } from "./home.ts";

const CLIENTS = {
  claude: { folder: ".claude/skills", cannot: [], read: "Read", shell: "Bash", task: "Agent" },
  // Only Claude Code sends the end of background work as a prompt.
  codex: { folder: ".agents/skills", cannot: ["notifications"], shell: "Bash" },
  gemini: {
    folder: ".gemini/skills",
    cannot: ["notifications", "forks"],
    read: "read_file",
    shell: "run_shell_command",
    task: "invoke_agent",
    events: { UserPromptSubmit: "BeforeAgent", PreToolUse: "BeforeTool", PostToolUse: "AfterTool" },
  },
};

/** `given` is what the hook has added so far, from which the model learns how to read a `skill://` location. */
function conversationOf(agent, home, id, given = []): Conversation {
  const client = CLIENTS[agent];
  const session = hookSession({ agent, home, id });
  const transcript_path = path.join(home, "transcript.jsonl");
  async function send(name, event) {
    const reply = await session.send({ hook_event_name: client.events?.[name] ?? name, transcript_path, ...event });
    const forModel = (reply.updatedInput ?? reply.tool_input)?.prompt ?? reply.context;
    given.push(forModel);
    return replyOf(forModel, reply.systemMessage);
  }
  const ask = (prompt, more = {}) => send("UserPromptSubmit", { prompt, ...more });
  const afterCall = (tool_name, tool_input) => send("PostToolUse", { tool_name, tool_input });

  async function read(location) {
    const isAddress = location.startsWith("skill://");
    const command = isAddress
      ? /run: (.*) LOCATION/.exec(given.join("\n"))[1].concat(" ", location)
      : `cat ${location}`;
    const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home } };
    const { code, stdout, stderr } = await promisify(exec)(command, options).catch((failure) => failure);
    if (code) return stderr;
    await (client.read && !isAddress
      ? afterCall(client.read, { file_path: location })
      : afterCall(client.shell, { command }));
    return stdout;
  }

  return {
    home,
    ask,
    refresh: () => sluice(["refresh"], { home }),
    read: (...locations) => Promise.all(locations.map(read)),
    delegate: (prompt) =>
      client.task
        ? send("PreToolUse", { tool_name: client.task, tool_input: { prompt } })
        : ask(prompt, { agent_id: "child" }),
    notify: (words) => ask(`<task-notification>\n<result>${words}</result>\n</task-notification>`),
    async askAndCompact(prompt) {
      await ask(prompt);
      if (agent !== "gemini") return send("SessionStart", { source: "compact" });
      fs.appendFileSync(transcript_path, '{"$patch":{"removeIds":["first"]}}\n');
      return afterCall(client.shell, { command: "true" });
    },
    async fork() {
      await send("SessionStart", { source: "fork", session_id: `fork of ${id}` });
      return conversationOf(agent, home, `fork of ${id}`, [...given]);
    },
  };
}

export const hookDriver = (agent: keyof typeof CLIENTS): Driver => ({
  cannot: ["status", ...CLIENTS[agent].cannot],
  async open(setup) {
    const home = homeFor(setup);
    writeTree(path.join(home, CLIENTS[agent].folder), setup.native ?? {});
    return conversationOf(agent, home, "one");
  },
});
