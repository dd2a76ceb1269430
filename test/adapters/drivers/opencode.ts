// OpenCode's plugin, called in this process.
import fs from "node:fs";
import path from "node:path";
import { sluice } from "../../support/cli.ts";
import { newsIn, startOpenCode } from "../../support/opencode.ts";
import { type Conversation, type Driver, replyOf } from "../driver.ts";
import { checkOut, homeFor } from "./home.ts";

const readFile = ({ filePath }) => ({ output: fs.readFileSync(filePath, "utf8"), metadata: {} });

const callToRead = (location) =>
  location.startsWith("skill://")
    ? { tool: "skill_read", args: { name: location } }
    : { tool: "read", args: { filePath: location }, run: readFile };

function conversationOf(opencode, home, stored?): Conversation {
  const session = opencode.open(stored);
  async function run(part, meanwhile = async () => {}) {
    await session.prompt(part);
    await meanwhile();
    const request = await session.request();
    await session.finish();
    return replyOf(newsIn(request), opencode.toasts.splice(0).join("\n"));
  }

  return {
    home,
    ask: (text) => run({ text }),
    refresh: () => sluice(["refresh"], { home }),
    async read(...locations) {
      let states = [];
      await run({ text: "go on" }, async () => {
        await session.request();
        states = await session.call(...locations.map(callToRead));
      });
      return states.map(({ output, error }) => output ?? error);
    },
    delegate: (task) => conversationOf(opencode, home).ask(task),
    notify: (text) => run({ text, synthetic: true }),
    askAndCompact: (text) => run({ text }, () => session.request().then(session.compact)),
    fork: async () => conversationOf(opencode, home, structuredClone(session.stored)),
  };
}

export const openCodeDriver: Driver = {
  cannot: ["status"],
  async open(setup) {
    const home = homeFor(setup);
    checkOut(path.join(home, "project"), setup.remote);
    const skills = Object.keys(setup.native ?? {}).map((file) => path.dirname(file));
    return conversationOf(await startOpenCode(home, { skills }), home);
  },
};
