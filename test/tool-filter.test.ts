import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { startDecisionMock } from "./support/decision-mock.ts";
import { supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { connectMcp, mcpConfig } from "./support/mcp.ts";
import { textOf } from "./support/model-mock.ts";
import { HOSTS, openAgent, openSession } from "./support/sessions.ts";

const extensions = [EXTENSION, supportFile("tools-extension.ts"), supportFile("probe-extension.ts")];
const OUTSIDE = /weather|stock|_lab|centrifuge|laser|^mcp__/;
const declared = (request) => request.tools.map((tool) => tool.function.name);
const outsideIn = (request) =>
  declared(request)
    .filter((name) => OUTSIDE.test(name))
    .sort();
const config = (tools) => ({ "home/.sluice/config.yml": JSON.stringify({ tools: { enabled: true, ...tools } }) });
const servers = {
  "issue-tracker": ["open_ticket:Open a ticket for a bug", "close_ticket:Close a ticket"],
  warehouse: ["run_sql:Run an SQL query"],
};

describe.each(HOSTS)("tool filtering on %s", (host) => {
  test("tools only grow along a branch, through resume, and come back when it is turned off", async () => {
    const session = await openAgent(host, { extensions, files: config() });
    const first = await session.ask("hello");
    expect(outsideIn(first)).toEqual([]);
    expect(declared(first)).toEqual(expect.arrayContaining(["read", "bash", "context_search"]));
    expect(await session.use("weather_forecast", {}, "what is the weather forecast?")).toBe("weather_forecast ran");
    expect(outsideIn(await session.ask("and the share price?"))).toEqual(["stock_price", "weather_forecast"]);

    await session.command("/rewind 2");
    expect(outsideIn(await session.ask("thanks"))).toEqual(["weather_forecast"]);
    expect(await session.use("stock_price", {})).toMatch(
      /stock_price is not enabled.*ask the user to write stock_price/,
    );
    expect(await session.command("/decisions tools list")).toMatch(
      /weather_forecast \(ext__tools_extension, global, direct\): enabled, matches.*\n.*stock_price.*not enabled/,
    );
    await session.close();

    const resumed = await openSession(host, { extensions, root: session.root, args: ["--continue"] });
    expect(outsideIn(await resumed.ask("use connect_lab"))).toEqual(["connect_lab", "weather_forecast"]);
    fs.rmSync(path.join(resumed.home, "config.yml"));
    expect(outsideIn(await resumed.ask("thanks"))).toHaveLength(3);
    fs.writeFileSync(path.join(resumed.home, "config.yml"), "tools: {enabled: true}");
    expect(outsideIn(await resumed.ask("thanks"))).toHaveLength(3);
  });

  test("a model is asked once for a prompt, and once about each tool that comes late", async () => {
    const mock = await startDecisionMock(({ name }) => (/lab|centrifuge/.test(name) ? 2 : 0));
    // OMP takes up a new tool in its own time, so a round passes before it is called.
    const idle = { tool: "bash", args: { command: "true" }, delayMs: 1000 };
    const script = [{ tool: "connect_lab" }, idle, { tool: "centrifuge_spin" }];
    const session = await openSession(host, {
      extensions,
      script,
      env: mock.env,
      files: config({ alwaysAllowedTools: ["stock_price"] }),
    });
    const { requests } = await session.step("separate the sample");
    expect(outsideIn(requests[0])).toEqual(["connect_lab", "stock_price"]);
    expect(outsideIn(requests[3])).toEqual(["centrifuge_spin", "connect_lab", "stock_price"]);
    expect(textOf(requests[3])).toContain("centrifuge_spin ran");
    const [first, ...late] = mock.calls.map(({ names }) => names.sort());
    expect([first, late.flat()]).toEqual([
      ["connect_lab", "weather_forecast"],
      ["centrifuge_spin", "laser_fire"],
    ]);
  });
});

test("on Pi, a queued prompt has its tools in its own request, and a server's name is enough", async () => {
  const queued = Promise.withResolvers();
  const files = { ...config(), ...mcpConfig({ github: ["create_issue", "list_commits", "get_file"] }) };
  const session = await openSession("pi", {
    extensions: [EXTENSION, extensions[2]],
    files,
    script: () => queued.promise,
  });
  await connectMcp(session, 3);
  const run = session.step("hello");
  await expect.poll(() => session.run.requests.length).toBe(1);
  await session.rpc({ type: "follow_up", message: "look at #123 on GitHub" });
  queued.resolve();
  await run;
  expect(session.run.requests.map((request) => outsideIn(request).length)).toEqual([0, 3]);
});

test("on Pi, whole servers are picked, and nested and resource calls are gated", async () => {
  const files = {
    ...config({ mode: "mcp", alwaysAllowedTools: "stock_price" }),
    ...mcpConfig(servers, { exposure: "codemode" }),
  };
  const session = await openAgent("pi", { extensions, files });
  await connectMcp(session, 3);
  const first = await session.ask("open a ticket for this bug");
  expect(outsideIn(first)).toEqual(["connect_lab", "stock_price", "weather_forecast"]);
  expect(textOf(first)).toMatch(
    /only these are enabled: mcp__issue_tracker__open_ticket, mcp__issue_tracker__close_ticket\.</,
  );

  const run = (call) => session.use("codemode", { code: `return await tools.${call}` });
  expect(await run("mcp__issue_tracker__close_ticket({})")).toContain("row 1");
  expect(await run("mcp__warehouse__run_sql({})")).toContain("mcp__warehouse__run_sql is not enabled");
  expect(await session.use("mcp__warehouse__run_sql", {})).toContain("mcp__warehouse__run_sql is not enabled");
  expect(await run('read_mcp_resource({ server: "issue-tracker", uri: "test://note" })')).toContain("The note's text.");
  expect(await run('read_mcp_resource({ server: "warehouse", uri: "test://note" })')).toContain(
    "mcp__warehouse is not enabled",
  );
  expect(await run("list_mcp_resources({})")).toContain("Enabled servers: issue_tracker.");
  expect(textOf(await session.ask("thanks")).match(/<sluice-tools>/g)).toHaveLength(1);
  expect(await session.command("/decisions mcp list")).toContain("mcp__warehouse (global): 0 of 1 tool enabled");
});

test("on OMP, a server's tools are grouped by its name, and a withheld one cannot be written to", async () => {
  const files = { ...config({ mode: "mcp", cadence: "initial" }), ...mcpConfig(servers, {}) };
  const session = await openAgent("omp", { extensions, files });
  await connectMcp(session, 3);
  const first = await session.ask("open a ticket for this bug");
  expect(JSON.stringify(first)).toContain("mcp__issue_tracker_close_ticket");
  expect(JSON.stringify(first)).not.toContain("mcp__warehouse_run_sql");
  const write = (tool) => session.use("write", { path: `xd://${tool}`, content: "{}" }, "run an SQL query");
  expect(await write("mcp__issue_tracker_close_ticket")).toContain("row 1");
  expect(await write("mcp__warehouse_run_sql")).toContain("is not enabled for this task");
  expect(await session.command("/decisions mcp list")).toContain("mcp__issue_tracker (global): 2 of 2 tools enabled");
});
