// The real Pi or OMP. One process has all the conversations, one after another.
import path from "node:path";
import { expect } from "vitest";
import { EXTENSION } from "../../support/host-setup.ts";
import { textOf } from "../../support/model-mock.ts";
import { forkBefore, sharedHost } from "../../support/sessions.ts";
import { type Conversation, type Driver, replyOf } from "../driver.ts";
import { homeFor } from "./home.ts";

const IDLE_CALL = { tool: "bash", args: { command: "true" } };
const isSummary = ({ tools }) => !tools?.length;

/** What follows the model's last answer. */
const newsIn = ({ messages }) => messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);

/** `answers` is what the model is yet to say. */
function conversationOf(host, session, answers): Conversation {
  const { root, run } = session;
  let heard = session.notices().length;
  let unreported = [];
  function replyIn(news) {
    const messages = [...unreported.splice(0), ...news];
    const notices = session.notices().slice(heard);
    heard += notices.length;
    return replyOf(textOf({ messages }), notices.join("\n"));
  }
  async function prompt(text, ...script) {
    answers.splice(0, answers.length, ...script);
    return (await session.step(text)).requests;
  }

  return {
    home: path.join(root, "home"),
    async ask(text) {
      const [request] = await prompt(text);
      return replyIn(request ? newsIn(request) : []);
    },
    refresh: () => session.command("/sluice refresh"),
    async read(...locations) {
      const [, request] = await prompt("go on", { tools: locations.map((path) => ({ tool: "read", args: { path } })) });
      return newsIn(request).map(textOf);
    },
    async status() {
      await session.command("/sluice");
      return session.notices("info").join("\n");
    },
    async delegate(task) {
      const done = { tool: "yield", args: { data: "done" } };
      const requests = await prompt("go on", { tool: "task", args: { task } }, done);
      const ofChild = requests.find(({ tools }) => tools?.some((tool) => tool.function.name === "yield"));
      // Here it takes a prompt to start a subagent. What came with that is the parent's, and joins its next reply.
      unreported = newsIn(requests[0]);
      return replyOf(textOf(ofChild));
    },
    async notify(words) {
      const [from, first] = [run.events.length, run.requests.length];
      await session.rpc({ type: "prompt", message: `/notify ${words}` });
      await session.waitFor(({ type }) => type === (host === "pi" ? "agent_settled" : "agent_end"), from);
      expect(textOf(run.requests[first])).toContain(words);
      return replyIn(newsIn(run.requests[first]));
    },
    async askAndCompact(text) {
      const requests = await prompt(text, IDLE_CALL, { ...IDLE_CALL, tokens: 999_000 }, IDLE_CALL);
      expect(requests.some(isSummary)).toBe(true);
      const restored = replyIn(requests[requests.findLastIndex(isSummary) + 1].messages);
      // Every request of the run has each of them once, before the summary and after.
      for (const request of requests.filter((one) => !isSummary(one))) {
        const { loaded, offered } = replyOf(textOf(request));
        expect(loaded.filter((name) => restored.loaded.includes(name))).toEqual(restored.loaded);
        expect(offered).toEqual([...new Set(offered)]);
      }
      return restored;
    },
    async fork() {
      await prompt("a prompt that the fork leaves behind");
      await forkBefore(session, host, -1);
      return conversationOf(host, session, answers);
    },
  };
}

export function hostDriver(host: "pi" | "omp"): Driver {
  const begin = sharedHost(host, () => ({
    extensions: [EXTENSION, path.join(import.meta.dirname, "notifier-extension.ts")],
    settings: host === "omp" ? { async: { enabled: false }, task: { batch: false } } : {},
  }));
  return {
    // Their own skills join the catalog. Pi's subagents come from an extension, which subagents.test.ts stands in for.
    cannot: host === "pi" ? ["native skills", "subagents"] : ["native skills"],
    async open(setup) {
      const answers = [];
      const session = await begin((request) => (isSummary(request) ? "A summary." : answers.shift()));
      const conversation = conversationOf(host, session, answers);
      homeFor(setup, conversation.home, path.join(session.root, "project"));
      await conversation.refresh();
      return conversation;
    },
  };
}
