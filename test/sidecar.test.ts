import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { connectMcp, mcpConfig } from "./support/mcp.ts";
import { textOf } from "./support/model-mock.ts";
import { readOutputs } from "./support/outputs.ts";
import { forkBefore, HOSTS, openAgent, openSession } from "./support/sessions.ts";
import { logOf } from "./support/sidecar.ts";

const sourceIn = (receipt) => /^Source: (ctx_\w+)$/m.exec(receipt)[1];
const sessionText = ({ root }, pattern = "*") =>
  fs
    .globSync(path.join(root, "agent/sessions/**", pattern))
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => fs.readFileSync(file, "utf8"))
    .join("\n");

const buildLog = (secret) =>
  logOf(9000, {
    3: `API_TOKEN=${secret}`,
    4500: "FATAL ledgerReconcileTimeout",
    6000: `wide ${"ab ".repeat(900)}end`,
    8999: `API_TOKEN=${secret}`,
  });

describe.each(HOSTS)("the sidecar on %s", (host) => {
  test("keeps the whole output of a failing command or a build, and a fork or a resume can still open it", async () => {
    const files = {
      "project/build.log": buildLog("log0secret0"),
      "project/Makefile": "all:\n\t@cat build.log; exit 1\n",
    };
    const agent = await openAgent(host, { files });
    const receipt = await agent.use("bash", { command: "cat build.log; exit 3" });
    const source_id = sourceIn(receipt);
    expect(receipt).toMatch(/^\[context-sidecar\][\s\S]*exited with code 3[\s\S]*\nFATAL ledger/);
    expect(receipt.length).toBeLessThan(5000);
    expect(await agent.use("context_search", { query: "ReconcileTime" })).toContain("4500: FATAL");
    await agent.use("context_export", { source_id, file_path: "copy.log" });
    expect(fs.readFileSync(path.join(agent.root, "project/copy.log"), "utf8") === buildLog("[REDACTED:token]")).toBe(
      true,
    );
    expect(JSON.stringify(agent.run.requests) + sessionText(agent)).not.toContain("log0secret0");

    expect(await agent.use("read", { path: "copy.log" })).not.toContain("[context-sidecar]");
    expect(await agent.use("bash", { command: "echo small" })).toMatch(/^small/);
    expect(await agent.command("/sidecar list")).toMatch(
      new RegExp(`^1 source.*\n${source_id} +bash.*\n.*cat build.log`),
    );
    const stats = await agent.command("/context-stats");
    const [hostBytes, returned, saved] = ["would have sent", "and gets", "Saved"].map((label) =>
      Number(new RegExp(`${label}: ([\\d,]+) bytes`).exec(stats)[1].replaceAll(",", "")),
    );
    // Of about 370 KiB, either host would have sent 50.
    expect(hostBytes / 1024).toBeCloseTo(50, -1);
    expect([returned > receipt.length, saved]).toEqual([true, hostBytes - returned]);

    await forkBefore(agent, host, 1);
    expect(await agent.use("context_get", { source_id, chunk_id: "0001" })).toContain("step 1 of");
    await agent.close();
    const resumed = await openAgent(host, { root: agent.root, args: ["--continue"] });
    expect(await resumed.use("context_get", { source_id, chunk_id: `${source_id}_0002` })).toContain("of the build");

    await resumed.rpc({ type: "new_session" });
    expect(await resumed.use("context_get", { source_id, chunk_id: 1 })).toContain("No source");
    expect(await resumed.use("context_purge", { source_id, global: true })).toContain("Purged 1 source");

    // A host may shorten a build's output by itself.
    expect(await resumed.use("bash", { command: "make" })).toMatch(/9,001 lines[\s\S]*\nFATAL/);
    expect(JSON.stringify(resumed.run.requests) + sessionText(resumed)).not.toContain("log0secret0");
    const imitation = "seq 399; echo '[raw output: artifact://0]'; exit 2";
    expect(await resumed.use("bash", { command: imitation })).toMatch(/code 2[\s\S]* 400 lines/);
  });

  test("captures MCP and extension tools and a timeout, keeps images, and leaves nested calls alone", async () => {
    const agent = await openAgent(host, {
      extensions: [EXTENSION, supportFile("output-extension.ts"), supportFile("probe-extension.ts")],
      files: mcpConfig({ db: ["dump"] }),
      model: { input: ["text", "image"] },
      settings: host === "pi" ? { defaultTools: ["+codemode"] } : { bash: { autoBackground: { enabled: false } } },
    });
    await connectMcp(agent, 1);
    const report = await agent.use("report");
    expect(report).toMatch(/4,002 lines[\s\S]*second 2000 of/);
    const stored = agent.run.events.findLast((event) => event.message?.role === "toolResult").message;
    expect(
      stored.content
        .map(({ type }) => type)
        .sort()
        .join(),
    ).toBe("image,image,text");
    expect(stored.content[0].type).toBe("image");

    const dump = (lines) =>
      host === "pi"
        ? agent.use("mcp__db__dump", { lines })
        : agent.use("write", { path: "xd://mcp__db_dump", content: JSON.stringify({ lines }) });
    expect(await dump(5000)).toMatch(
      /^\[context-sidecar\] The output of mcp__db_+dump is over 50 KiB[\s\S]*5,001 lines/,
    );
    expect(sessionText(agent)).not.toMatch(/mcp0secret0|detail0secret/);
    expect(await agent.use("context_search", { query: '"row 2500"' })).toContain("2501: row 2500");
    expect(await dump(350)).toContain("row 175 of");

    expect(await agent.use("bash", { command: "seq 50000; sleep 9", timeout: 1 })).toMatch(
      /timed out[\s\S]*50,00\d lines/,
    );
    const nested =
      host === "pi"
        ? await agent.use("codemode", {
            code: 'text(JSON.stringify(await tools.bash({ command: "seq 900" })).includes("450"))',
          })
        : await agent.use("eval", {
            language: "js",
            code: 'console.log(JSON.stringify(await tool.bash({ command: "seq 900" })).includes("450"))',
          });
    expect(nested).toContain("true");
    expect(await agent.command("/sidecar list")).toMatch(/^3 sources/);

    const ours = agent.run.requests[0].tools.filter((tool) => /^context_/.test(tool.function.name));
    expect(ours).toHaveLength(6);
    expect(JSON.stringify(ours).length).toBeLessThan(4000);
  });
});

test("the user's own `!git log -p` reaches Pi's model as a receipt of its commits", async () => {
  const { output, must } = readOutputs().find(({ id }) => id === "git-log-p");
  const session = await openSession("pi", { files: { "project/history.txt": output } });
  await session.rpc({ type: "bash", command: "cat history.txt" });
  const sent = textOf(await session.ask("what changed?"));
  expect(must.filter((fact) => !sent.includes(fact))).toEqual([]);
  expect(sent).toMatch(/\[context-sidecar\][\s\S]*8 commits, 16 files/);
  expect(sent).not.toContain("export const");
});

test("a command that the user stops on Pi keeps its output", async () => {
  const script = [{ tool: "bash", args: { command: "seq 50000; touch printed; sleep 30" } }];
  const session = await openSession("pi", { script });
  await session.rpc({ type: "prompt", message: "go" });
  await expect.poll(() => fs.existsSync(path.join(session.root, "project/printed"))).toBe(true);
  await session.rpc({ type: "abort" });
  expect(textOf(await session.ask("what happened?"))).toMatch(/Outcome: Command aborted[\s\S]*50,000 lines/);
});

test("context.json, its variables and the presets take effect", async () => {
  const agent = await openAgent("pi", {
    files: {
      "home/.config/my-pi/context.json": { version: 1, preset: "custom", capture_max_lines: 50, note: "mine" },
      "project/old/context.db": "an old database",
    },
    env: { MY_PI_CONTEXT_DB: "old/context.db", MY_PI_CONTEXT_RETENTION_DAYS: "off", MY_PI_CONTEXT_CAPTURE_MAX_KB: "4" },
  });
  const at = (name) => path.join(agent.root, name);
  expect(await agent.use("bash", { command: "seq 50" })).not.toContain("[context-sidecar]");
  const source = sourceIn(await agent.use("bash", { command: "seq 51" }));
  expect(fs.readdirSync(at("project/old/sluice-sidecar"))).toEqual([source]);
  expect(fs.readFileSync(at("project/old/context.db"), "utf8")).toBe("an old database");

  expect(await agent.command("/context settings research")).toMatch(
    /4 KiB or 600 lines[\s\S]*ever \(the environment\)/,
  );
  expect(JSON.parse(fs.readFileSync(at("home/.config/my-pi/context.json")))).toMatchObject({
    preset: "research",
    note: "mine",
  });
  expect(await agent.use("bash", { command: "seq 600" })).not.toContain("[context-sidecar]");
  expect(await agent.use("bash", { command: "seq -s, 2000" })).toContain("is over 4 KiB");
  expect(await agent.command(`/sidecar purge source ${source}`)).toMatch(/^Purged 1 source/);
});
