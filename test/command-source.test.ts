import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { complete } from "../shim/catalog/complete.ts";
import { allow } from "../shim/settings/consent.ts";
import { supportFile } from "./support/files.ts";
import { openWorkspace } from "./support/workspace.ts";

const source = {
  id: "wiki",
  type: "notion",
  command: [process.execPath, supportFile("source-command.ts")],
  database: "a b; $(touch x)",
};

test("a command's records load from a pinned export, and its arguments stay as they are", async () => {
  const { load, catalog, cwd } = await openWorkspace({ config: { sources: [source] } });
  expect(await load("$playbooks/q3%2Fplan")).toBe("The plan.");
  expect(fs.readdirSync(path.dirname(catalog.get("q3-plan").location)).sort()).toEqual(["SKILL.md", "docs"]);
  expect(complete(catalog, "$playbooks/").map(({ name }) => name)).toEqual(["q3-plan"]);
  const calls = fs.readFileSync(path.join(cwd, "calls.log"), "utf8").trim().split("\n").map(JSON.parse);
  expect(calls[0]).toEqual(["list", "--database", source.database, "--max-age", "60s"]);
  expect(calls[2].slice(0, 6)).toEqual([
    "export",
    expect.stringMatching(/^s_/),
    "--projection",
    "snapshot",
    "--format",
    "directory",
  ]);
});

test.each([
  ["ACCESS_DENIED", "ACCESS_DENIED"],
  ["ITS_OWN_CODE", "SOURCE_COMMAND_FAILED"],
  ["open record", "SOURCE_RESPONSE_INVALID"],
  ["legacy", "SOURCE_RESPONSE_INVALID"],
  ["flood", "SOURCE_RESPONSE_INVALID"],
  ["hang", "TIMEOUT"],
  ...["altered", "link", "manifest", "other entry", "other snapshot"].map((fault) => [fault, "SOURCE_INTEGRITY"]),
])("the fault %j gives %s, and none of the command's words", async (FAULT, code) => {
  const config = { sources: [{ ...source, requestTimeoutMs: FAULT === "hang" ? 300 : 30_000 }] };
  const workspace = await openWorkspace({ config, env: { FAULT } });
  const message = workspace.source.status().failure?.message ?? (await workspace.load("$q3-plan"));
  expect(message).toContain(`${code}: `);
  expect(message).not.toContain("secret");
});

test("a project's command runs only once the user has allowed just that", async () => {
  const first = await openWorkspace({ files: { ".sluice.yml": { sources: [source] } } });
  const { cwd } = first;
  expect(first.problems).toEqual([expect.stringContaining("waits for your consent")]);
  expect(fs.existsSync(path.join(cwd, "calls.log"))).toBe(false);

  allow(first.invocation, first.settings.asks);
  expect(first.isStale()).toBe(true);
  expect(await (await openWorkspace({ cwd })).load("$q3-plan")).toBe("The plan.");
  fs.writeFileSync(path.join(cwd, ".sluice.yml"), JSON.stringify({ sources: [{ ...source, command: "./other" }] }));
  expect((await openWorkspace({ cwd })).settings.asks).toHaveLength(1);
});
