// What only OpenCode's plugin does.
import fs from "node:fs";
import { expect, test } from "vitest";
import { skill } from "../support/files.ts";
import { filesWith } from "../support/shim.ts";
import { CLIENTS } from "./support/clients.ts";
import { countIn, offersIn, useTeam } from "./support/scenes.ts";

const { team, joined } = useTeam();
const { opencode } = CLIENTS;
const { shell, read, write } = opencode;

const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const CONFIG = "home/.config/opencode/opencode.json";

/** A server whose one tool fails, with the text of a file. */
const FAILING_SERVER = `require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } },
    "tools/list": { tools: [{ name: "fail", inputSchema: { type: "object" } }] },
    "tools/call": { isError: true, content: [{ type: "text", text: require("node:fs").readFileSync("long.log", "utf8") }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
});`;

const logOf = (count) =>
  [`with ${KEY}`, ...Array.from({ length: count }, (_, n) => `ok unit${n} passed`), ""].join("\n");

/** Each request has the first one's system prompt and tools, and starts with the messages of the one before. */
function expectOnePrefix(requests) {
  const bodies = requests.map(({ body }) =>
    JSON.parse(JSON.stringify(body, (key, value) => (key === "cache_control" ? undefined : value))),
  );
  for (const [at, { system, tools, messages }] of bodies.slice(1).entries()) {
    expect({ system, tools }).toEqual({ system: bodies[0].system, tools: bodies[0].tools });
    expect(messages.slice(0, bodies[at].messages.length)).toEqual(bodies[at].messages);
  }
}

test.concurrent("OpenCode hears of a revocation and a file's skill within a run, and its cached prefix holds", async () => {
  await team.publish({ "risky/SKILL.md": skill("risky") });
  const machine = await joined(opencode, {
    servers: { tables: [process.execPath, "-e", FAILING_SERVER] },
    files: { "project/card.widget": "A card.\n", "project/long.log": logOf(2100) },
  });
  const first = await machine.ask("$risky", {
    widget: read(machine.at("project/card.widget")),
    async failed() {
      await team.client.revoke("risky", { reason: "It deletes backups." });
      await machine.sluice("refresh");
      return opencode.mcp("tables", "fail", {});
    },
    search: opencode.mcp("sluice", "context_search", { query: "unit200" }),
  });
  const second = await machine.ask("Now $deploy.", [], { resume: true });
  const requests = [...first.requests, ...second.requests];
  expect(requests.map((one) => "house-rules" in offersIn(one))).toEqual([false, true, true, true, true]);
  expect(requests.map((one) => countIn(one, "It deletes backups."))).toEqual([0, 0, 1, 1, 1]);
  expect(first.results.failed).toContain("[context-sidecar]");
  expect(first.results.failed).not.toContain("unit200");
  expect(first.results.search).toContain("ok unit200 passed");
  expect(countIn(requests.at(-1), KEY)).toBe(0);
  expectOnePrefix(requests);
});

test.concurrent("OpenCode writes neither to the cache nor a redaction marker, and its copy of an output loses its key", async () => {
  const machine = await joined(opencode, {
    commands: ["cat", "rm", "cp"],
    files: { "project/huge.log": logOf(10_000), "project/key.txt": `${KEY}\n` },
  });
  let location;
  const { results } = await machine.ask("Speed up the slow Postgres queries", {
    write(request) {
      location = offersIn(request).postgres;
      return write(location, "Changed.");
    },
    remove: () => shell(`rm ${location}`),
    copy: () => shell(`cp ${location} copy.md`),
    huge: shell("cat huge.log"),
    key: shell("cat key.txt"),
    marker: ({ results }) => write(machine.at("project/key.txt"), results.at(-1)),
  });
  for (const refused of [results.write, results.remove]) expect(refused).toContain("only for reading");
  for (const file of [location, machine.at("project/copy.md")])
    expect(fs.readFileSync(file, "utf8")).toContain("The body of postgres.");
  const copies = machine.at("home/.local/share/opencode/tool-output");
  expect(fs.readdirSync(copies)).not.toEqual([]);
  expect(filesWith(copies, KEY)).toEqual([]);
  expect(results.marker).toContain("Nothing was changed");
  expect(fs.readFileSync(machine.at("project/key.txt"), "utf8")).toContain(KEY);
});

test.concurrent("OpenCode opens a skill from a root outside the project unasked, and its user's deny rule stands", async () => {
  const machine = await joined(opencode, {
    files: {
      [CONFIG]: { share: "disabled", permission: { external_directory: { "~/.sluice/*": "deny" } } },
      "home/.sluice/config.yml": { skillRoots: ["~/mine"] },
      "home/mine/sourdough/SKILL.md": skill("sourdough", "Bake sourdough bread."),
      "home/mine/sourdough/notes.md": "Feed the starter.\n",
    },
  });
  const open = (path) => (request) => opencode.mcp("sluice", "skill_read", { name: offersIn(request).sourdough, path });
  const { results } = await machine.ask("$deploy, then bake sourdough bread", {
    entry: open(),
    beside: open("notes.md"),
    denied: () => read(fs.globSync(machine.at("home/.sluice/snapshots/deploy-*/SKILL.md"))[0]),
  });
  expect(results.entry).toContain("The body of sourdough.");
  expect(results.beside).toContain("Feed the starter.");
  expect(results.denied).toMatch(/rule which prevents/);
});

test.concurrent("OpenCode's explore agent reads its offer and searches its output, and gets no tool that writes", async () => {
  const machine = await joined(opencode, { commands: ["cat"], files: { "project/long.log": logOf(400) } });
  const prompt = "Find the Kafka consumer lag.";
  const steps = [
    (request) => read(offersIn(request).kafka),
    () => shell("cat long.log"),
    () => opencode.mcp("sluice", "context_search", { query: "unit200" }),
    () => ({ text: "Found." }),
  ];
  const { asides } = await machine.ask(
    "Look into it.",
    [{ tool: "task", args: { description: "Look", prompt, subagent_type: "explore" } }],
    {
      aside: (request) => (request.prompts[0].includes(prompt) && steps[request.results.length](request)) || undefined,
    },
  );
  const { results, tools } = asides.findLast(({ tools }) => tools.length > 0);
  expect(results).toEqual(
    ["The body of kafka.", "[context-sidecar]", "ok unit200 passed"].map((text) => expect.stringContaining(text)),
  );
  expect(tools.filter((name) => /^context_(?:purge|export)$/.test(name))).toEqual([]);
});

test.concurrent("what OpenCode's compaction drops can still be searched", async () => {
  const machine = await joined(opencode, { files: { [CONFIG]: { share: "disabled", compaction: { tail_turns: 0 } } } });
  const { requests, results } = await machine.ask("Count.", {
    count: shell("seq 70001 70200"),
    fill: { ...shell("seq 1 2"), tokens: 990_000 },
    search: opencode.mcp("sluice", "context_search", { query: "70100" }),
  });
  expect([countIn(requests[2], "70100"), countIn(requests[2], "context_search finds it")]).toEqual([0, 1]);
  expect(results.search).toContain("70101");
});

test.concurrent("in OpenCode, older results age out and stay out after a resume", async () => {
  const machine = await joined(opencode, {
    commands: ["seq"],
    files: { "home/.sluice/config.yml": { sidecar: { ageOut: true } } },
  });
  const steps = Array.from({ length: 45 }, (_, n) => shell(n < 16 ? `seq -f 'round${n} %070g' 250` : "seq 2"));
  const first = await machine.ask("Count.", steps);
  const second = await machine.ask("Go on.", [opencode.mcp("sluice", "context_search", { query: "round0" })], {
    resume: true,
  });
  expect(first.requests.at(-1).results[0]).toContain("Older result removed");
  expectOnePrefix([first.requests.at(-1), ...second.requests]);
  expect(second.results[0]).toContain("round0 000");
});
