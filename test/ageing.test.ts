import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { connectMcp, mcpConfig } from "./support/mcp.ts";
import { textOf } from "./support/model-mock.ts";
import { forkBefore, HOSTS, openSession } from "./support/sessions.ts";

const CONFIG = "home/.sluice/config.yml";
const bash = (command) => ({ tool: "bash", args: { command } });
/** In the order of their calls. OMP sends those of one round in the order that they ended. */
function resultsIn({ messages }) {
  return messages.flatMap(({ tool_calls = [] }, at) =>
    tool_calls.map(({ id }) => textOf(messages.slice(at).find(({ tool_call_id }) => tool_call_id === id))),
  );
}
const sourceIn = (text) => /ctx_[0-9a-f]{16}/.exec(text)[0];
const sessionFile = async (session) => (await session.rpc({ type: "get_state" })).data.sessionFile;
const outputOf = (name) =>
  Array.from({ length: 200 }, (_, n) => `${name} row${n} ${"as planned ".repeat(8)}\n`).join("");

/** `go` makes the model give these replies to one prompt, and gives the requests. */
async function open(host, options) {
  const replies = [];
  const ofChild = [];
  const isChild = ({ tools = [] }) => tools.some((tool) => tool.function.name === "yield");
  const script = (request) => (isChild(request) ? ofChild : replies).shift();
  const session = await openSession(host, { ...options, script });
  async function go(...next) {
    replies.push(...next);
    return (await session.step("go on")).requests;
  }
  const use = async (tool, args) => resultsIn((await go({ tool, args }))[1]).at(-1);
  return { ...session, go, use, answerAsChild: (reply) => ofChild.push(reply) };
}

/** The whole conversation of the earlier request opens the later one. */
function expectPrefix(earlier, later) {
  const sent = ({ messages }) => messages.slice(1, earlier.messages.length).map((message) => JSON.stringify(message));
  expect(sent(later)).toEqual(sent(earlier));
}

describe.each(HOSTS)("on %s", (host) => {
  test("older results age out in one batch, and the prefix then holds through a resume and a fork", async () => {
    const names = Array.from({ length: 12 }, (_, n) => `log${n}`);
    const agent = await open(host, {
      files: {
        ...Object.fromEntries(names.map((name) => [`project/${name}`, outputOf(name)])),
        "project/log0": `DB_PASSWORD=aged0secret0\n${outputOf("log0")}`,
        "project/notes.txt": outputOf("notes").slice(0, 3000),
        "project/deploy/SKILL.md": outputOf("skill").slice(0, 3000),
      },
    });
    const [, , first] = await agent.go(
      {
        tools: [
          bash("cat log0; exit 4"),
          { tool: "read", args: { path: "notes.txt" } },
          { tool: "read", args: { path: "deploy/SKILL.md" } },
          bash("echo small"),
          bash("seq -f 'error: no shard %g' 5000"),
        ],
      },
      { tools: names.slice(1).map((name) => bash(`cat ${name}`)) },
    );
    const whole = resultsIn(first);
    const waiting = Array.from({ length: 9 }, (_, n) => bash(`echo ${n}`));
    expectPrefix(first, (await agent.go(...waiting)).at(-1));

    const file = await sessionFile(agent);
    const before = fs.readFileSync(file, "utf8");
    fs.mkdirSync(agent.home, { recursive: true });
    fs.writeFileSync(path.join(agent.root, CONFIG), "sidecar:\n  ageOut: true\n");
    const [opening, aged, next] = await agent.go(bash("echo a"), bash("echo b"));
    expectPrefix(first, opening);
    expectPrefix(aged, next);
    const [failed, read, skill, small, receipt, ...logs] = resultsIn(aged);
    expect(failed).toMatch(/^\[context-sidecar\] Older result removed \(failed, [\d.]+ KiB\)\. Stored as ctx_[^\n]+$/);
    expect(read).toContain("Repeat the call");
    expect([skill, small]).toEqual(whole.slice(2, 4));
    expect([receipt.length < 200, sourceIn(receipt)]).toEqual([true, sourceIn(whole[4])]);
    expect(logs.filter((text) => text.includes("Stored as"))).toHaveLength(8);
    const at = logs.findIndex((text) => text.includes("Stored as"));
    expect(fs.readFileSync(file, "utf8").startsWith(before)).toBe(true);
    await agent.go();
    await agent.close();

    const resumed = await open(host, { root: agent.root, args: ["--continue"] });
    expectPrefix(next, (await resumed.go())[0]);
    await forkBefore(resumed, host, 3);
    expectPrefix(next, (await resumed.go())[0]);
    expect(await resumed.use("context_get", { source_id: sourceIn(failed), chunk_id: 1 })).toMatch(
      /DB_PASSWORD=\[REDACTED:password\]\nlog0 row0/,
    );
    expect(await resumed.use("context_search", { query: `"log${at + 1} row150"` })).toContain(sourceIn(logs[at]));

    await resumed.command(`/sidecar purge source ${sourceIn(failed)}`);
    expect(resultsIn((await resumed.go())[0]).slice(0, 2)).toEqual([expect.stringMatching(/purged\. Run it/), read]);
    fs.writeFileSync(path.join(agent.root, CONFIG), "sidecar:\n  ageOut: false\n");
    expectPrefix(first, (await resumed.go())[0]);
    fs.writeFileSync(path.join(agent.root, CONFIG), "sidecar:\n  ageOut: true\n");
    await forkBefore(resumed, host, 2);
    expectPrefix(first, (await resumed.go())[0]);
    if (host === "omp") return;

    // Pi compacts by what is sent, so the results behind the pointers might not fit in the request for a summary.
    await resumed.go(bash("echo c"));
    const summaries = (await resumed.step({ compact: true })).requests.map(textOf).join();
    expect([/Stored as ctx_/.test(summaries), /log3 row1 /.test(summaries)]).toEqual([true, false]);
  });

  test("what a compaction drops is found, redacted, in a fork too, and stays purged", async () => {
    const agent = await open(host, {
      extensions: [EXTENSION, supportFile("probe-extension.ts")],
      files: { ...mcpConfig({ db: ["dump"] }), "project/notes.txt": "pelican\n" },
    });
    await connectMcp(agent, 1);
    const lines = 850;
    await agent.rpc({ type: "bash", command: "echo wal''rus" });
    await agent.go(
      bash("echo ze''bra; echo DB_PASSWORD=small0''secret0"),
      { tool: "read", args: { path: "notes.txt" } },
      // Over each host's limit, and under ours.
      host === "pi"
        ? { tool: "mcp__db__dump", args: { lines } }
        : { tool: "write", args: { path: "xd://mcp__db_dump", content: JSON.stringify({ lines }) } },
    );
    await agent.go();
    expect(await agent.command("/sidecar list")).toMatch(/^0 sources/);
    expect((await agent.step({ compact: true })).response.success).toBe(true);
    expect(await agent.command("/sidecar list")).toMatch(/^3 sources/);

    const [compacted] = await agent.go();
    expect(textOf(compacted)).not.toContain("zebra");
    expect(textOf(compacted)).toContain("context_search finds it");
    await agent.go();
    await forkBefore(agent, host, -1);
    expectPrefix(compacted, (await agent.go())[0]);
    const found = await agent.use("context_search", { query: "zebra", full_content: true });
    expect(found).toContain("zebra\nDB_PASSWORD=[REDACTED:password]");
    expect(await agent.use("context_search", { query: "walrus" })).toContain("1: walrus");
    expect(await agent.use("context_search", { query: '"row 425"' })).toMatch(/\(mcp__db_+dump\)[\s\S]*row 425 of/);
    expect(await agent.use("context_search", { query: "pelican" })).toContain("No match");
    expect(await agent.command("/sidecar stats")).toMatch(/Saved: nothing; [\d,]+ bytes more/);

    await agent.command("/sidecar purge 0");
    expect(await agent.use("context_search", { query: "zebra" })).toContain("No match in 0 sources");
  });
});

describe("on OMP", () => {
  const names = ["log0", "log1", "log2"];
  const logs = Object.fromEntries(names.map((name) => [`project/${name}`, outputOf(name)]));
  const search = (query) => ({ tool: "context_search", args: { query } });
  const job = (command) => ({ tool: "bash", args: { command: `sleep 0.1; ${command}`, async: true } });
  /** A job that ends after the run starts another, during which OMP takes no prompt. */
  async function delivery(agent, text) {
    await expect.poll(() => textOf(agent.run.requests.at(-1))).toContain(text);
    await expect.poll(async () => (await agent.rpc({ type: "get_state" })).data.isStreaming).toBe(false);
  }

  test("what a shake overwrites is found, though the process is killed next", async () => {
    const files = { ...logs, "project/job": `DB_PASSWORD=job0secret0\n${outputOf("job").slice(0, 5000)}` };
    const agent = await open("omp", { files });
    await agent.go(job("cat job"), { text: "waiting", delayMs: 400 });
    await delivery(agent, "job row20 ");
    // One at a time: OMP spares the result that ended last.
    await agent.go(...names.map((name) => bash(`cat ${name}`)));
    await agent.step("/shake");
    process.kill(agent.pid, "SIGKILL");
    await agent.close();
    expect(fs.globSync(`${agent.home}/sidecar/ctx_*`)).toEqual([]);

    const resumed = await open("omp", { root: agent.root, args: ["--continue"] });
    const [shaken, found] = await resumed.go({ tools: [search('"log0 row150"'), search("DB_PASSWORD")] });
    expect(textOf(shaken)).not.toMatch(/log0 row150|job row20 /);
    const [log, secret] = resultsIn(found).slice(-2);
    expect(log).toContain("151: log0 row150");
    expect(secret).toMatch(/DB_PASSWORD=\[REDACTED:password\]\n.*job row0/);

    // In a running session, and in a fork that is made before the next request.
    await resumed.go(bash("sed s/log1/later/ log1"), bash("cat log2"), bash("cat log0"));
    await resumed.go();
    await resumed.step("/shake");
    await forkBefore(resumed, "omp", -1);
    const [forked, again] = await resumed.go({ tools: [search('"later row150"'), search('"log1 row150"')] });
    expect(textOf(forked)).not.toContain("later row150");
    expect(resultsIn(again).slice(-2).join()).toMatch(/151: later row150[\s\S]*151: log1 row150/);
  });

  test("a compaction keeps the whole of what jobs and subagents gave, each once", async () => {
    const agent = await open("omp", { files: logs });
    // The first is shown whole, OMP cuts the second, and the third gets a receipt.
    const jobs = ["echo ze''bra", "cat log0", "seq -f 'shard %g' 5000"].map(job);
    await agent.go({ tools: jobs }, { text: "waiting", delayMs: 800 });
    for (const text of ["zebra", "log0 row1 ", "5,00"]) await delivery(agent, text);
    agent.answerAsChild({ tool: "yield", args: { data: outputOf("answer") } });
    await agent.go({ tool: "task", args: { task: "Report." } }, { text: "waiting", delayMs: 300 });
    await delivery(agent, "answer row1 ");
    const [before] = await agent.go();
    expect(textOf(before)).not.toMatch(/(?:log0|answer) row190/);
    expect((await agent.step({ compact: true })).response.success).toBe(true);

    const queries = ["zebra", '"log0 row190"', '"shard 2500"', '"answer row190"', '"context-sidecar"'];
    const [compacted, found] = await agent.go({ tools: queries.map(search) });
    expect(textOf(compacted)).not.toMatch(/zebra|row1 /);
    expect(resultsIn(found).slice(-queries.length)).toEqual(
      [
        /\(bash\)[\s\S]*: zebra/,
        /191: log0 row190/,
        /2500: shard 2500/,
        /\(task\)[\s\S]*answer row190/,
        /^No match/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });
});
