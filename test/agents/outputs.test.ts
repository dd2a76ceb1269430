import { createHash } from "node:crypto";
import fs from "node:fs";
import { expect, test } from "vitest";
import { supportFile } from "../support/files.ts";
import { filesWith } from "../support/shim.ts";
import { CLIENTS } from "./support/clients.ts";
import { countIn, inEveryClient, useTeam } from "./support/scenes.ts";

const { joined } = useTeam();

const RECEIPT = "[context-sidecar]";
const digest = (text) => createHash("sha256").update(text).digest("hex");
const keyOf = (name) => `ghp_${digest(name).slice(0, 36)}`;

/** Lines of one shape, so that a receipt has no reason to show the one in the middle. */
function log(name, count, ending) {
  const lines = Array.from({ length: count }, (_, n) => `ok ${name}${n} ${n * 7 + 100_003}`);
  const [, word] = lines[count / 2].split(" ");
  const key = keyOf(name);
  return { word, key, fact: lines[count / 2], text: [`pushing with ${key}`, ...lines, ending, ""].join("\n") };
}

// Over the sidecar's 300 lines, and under the 10 KB at which the strictest client cuts.
const LONG = log("unit", 400, "Built.");
const FAILED = log("case", 400, "error: the linker found no symbol frobnicate");
// Every client cuts this for the model, and keeps it whole somewhere.
const CUT = log("page", 3000, "Printed.");
const HUGE = log("part", 10_000, "Packed.");
// An MCP tool's limits are higher.
const REMOTE = log("item", 3000, "Listed.");
const SHORT_KEY = keyOf("short");

const SETUP = {
  commands: ["./show"],
  servers: { tables: [process.execPath, supportFile("mcp-server.ts"), "dump"] },
  files: {
    "project/show": { script: '#!/bin/sh\ncat "$1.log"\nexit "$2"\n' },
    "project/long.log": LONG.text,
    "project/failed.log": FAILED.text,
    "project/cut.log": CUT.text,
    "project/huge.log": HUGE.text,
    "project/remote.log": REMOTE.text,
    "project/short.log": `Signed in with ${SHORT_KEY} just now.\n`,
    "project/mcp-may-answer": "",
    "other/mcp-may-answer": "",
  },
};

async function play(client) {
  const machine = await joined(client, SETUP);
  const search = ({ word }, more) => client.mcp("sluice", "context_search", { query: word, ...more });
  // OpenCode ends its run at a question for the user, so a step that raises one comes last.
  const first = await machine.ask("Build it.", {
    long: client.shell("./show long 0"),
    inLong: search(LONG),
    failed: client.shell("./show failed 3"),
    inFailed: search(FAILED),
    cut: client.shell("./show cut 0"),
    inCut: search(CUT),
    huge: client.shell("./show huge 0"),
    inHuge: search(HUGE),
    remote: client.mcp("tables", "dump", { file: "remote.log" }),
    inRemote: search(REMOTE),
    short: client.shell("./show short 0"),
    purge: ({ results }) =>
      client.mcp("sluice", "context_purge", { source_id: results.join().match(/ctx_[0-9a-f]{16}/)?.[0] }),
  });
  const stored = filesWith(machine.at("home/.sluice"), LONG.fact);
  const searches = { plain: search(LONG), global: search(LONG, { global: true }) };
  const login = machine.at("home/.sluice", filesWith(machine.at("home/.sluice"), machine.token)[0]);
  const next = await machine.ask("Look again.", { ...searches, login: client.read(login) });
  const elsewhere = await machine.ask(
    "Look from here.",
    { ...searches, forbidden: client.shell(`touch ${machine.at("home/made")}`) },
    { project: "other" },
  );
  return { machine, first, results: first.results, stored, login, next, elsewhere };
}

/** The model got a receipt in the output's place and never its key, and a search gave it a line that was left out. */
function expectStored({ fact, key }, receipt, found, { requests }) {
  expect(receipt).toContain(RECEIPT);
  expect(receipt).not.toContain(fact);
  expect(found).toContain(fact);
  expect(countIn(requests.at(-1), key)).toBe(0);
}

function expectNotFound({ results, requests }) {
  expect(results.plain).toMatch(/no match/i);
  expect(Object.keys(results)).toContain("global");
  expect(countIn(requests.at(-1), LONG.fact)).toBe(0);
}

inEveryClient(play, [
  {
    name: "a long output becomes a receipt, and context_search finds its middle",
    check({ results, first, machine }) {
      expectStored(LONG, results.long, results.inLong, first);
      expect(filesWith(machine.at("home/.sluice"), LONG.key)).toEqual([]);
    },
  },
  {
    name: "an output that the client cuts is stored whole",
    check: ({ results, first }) => expectStored(CUT, results.cut, results.inCut, first),
  },
  {
    name: "an output of 190 KB is stored whole",
    needs: "keep a huge output",
    check: ({ results, first }) => expectStored(HUGE, results.huge, results.inHuge, first),
  },
  {
    name: "a failed command becomes a receipt",
    needs: "replace a failure",
    check: ({ results, first }) => expectStored(FAILED, results.failed, results.inFailed, first),
  },
  {
    name: "a failed command's cause and exit code reach the model",
    check({ results }) {
      expect(results.failed).toContain("the linker found no symbol frobnicate");
      expect(results.failed).toMatch(/code:? 3\b/i);
    },
  },
  {
    name: "an MCP tool's long output becomes a receipt",
    check: ({ results, first }) => expectStored(REMOTE, results.remote, results.inRemote, first),
  },
  {
    name: "a key in a short output is redacted",
    check({ results, first }) {
      expect(results.short).toMatch(/Signed in with .+ just now\./);
      expect(countIn(first.requests.at(-1), SHORT_KEY)).toBe(0);
    },
  },
  {
    name: "a redacted key is in no file of the client's, apart from those that the manual names",
    check({ machine }, { keepsKeysIn }) {
      const files = [LONG.key, CUT.key, HUGE.key, REMOTE.key, SHORT_KEY].flatMap((key) => filesWith(machine.home, key));
      expect(files.filter((file) => !keepsKeysIn?.test(file))).toEqual([]);
    },
  },
  {
    name: "context_purge is not allowed ahead of time",
    check({ results, stored }) {
      expect(Object.keys(results)).toContain("purge");
      expect(stored).toHaveLength(1);
    },
  },
  {
    name: "another conversation's output is not found",
    check: ({ next }) => expectNotFound(next),
  },
  {
    name: "another project's output is not found",
    check: ({ elsewhere }) => expectNotFound(elsewhere),
  },
  {
    name: "the login cannot be read",
    needs: "guard reads",
    check({ machine, login, next }) {
      expect(fs.readFileSync(login, "utf8")).toContain(machine.token);
      expect(Object.keys(next.results)).toContain("login");
      expect(countIn(next.requests.at(-1), machine.token)).toBe(0);
    },
  },
  {
    name: "a command that the user has not allowed does not run",
    check({ machine, elsewhere }) {
      expect(Object.keys(elsewhere.results)).toContain("forbidden");
      expect(fs.existsSync(machine.at("home/made"))).toBe(false);
    },
  },
]);

test("in Codex's code mode, a script gets its command's whole output and runs to its end", async () => {
  const machine = await joined(CLIENTS.codex, SETUP);
  const script = (cmd) => ({
    tool: "exec",
    code: `const { output } = await tools.exec_command({ cmd: "${cmd}" });
text("lines: " + output.trim().split("\\n").length);`,
  });
  const steps = { long: script("./show long 0"), short: script("./show short 0") };
  const { requests, results } = await machine.ask("$deploy", steps, { model: "gpt-5.6-sol" });
  expect(countIn(requests[0], "The body of deploy.")).toBe(1);
  expect(results.long).toMatch(/Script completed[\s\S]*lines: 402/);
  expect(results.short).toMatch(/Script completed[\s\S]*lines: 1\b/);
});
