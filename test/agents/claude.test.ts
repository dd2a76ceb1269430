// What only Claude Code does.
import { expect, test } from "vitest";
import { skill, supportFile } from "../support/files.ts";
import { filesWith } from "../support/shim.ts";
import { CLIENTS } from "./support/clients.ts";
import { countIn, useTeam } from "./support/scenes.ts";

const { joined } = useTeam();
const { claude } = CLIENTS;

const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const logOf = (count) => [KEY, ...Array.from({ length: count }, (_, n) => `ok unit${n} passed`), "The end."].join("\n");

test.concurrent("Claude Code opens a local skill unasked, and its user's deny and ask rules stand", async () => {
  const names = ["notes", "denied", "asked"];
  const machine = await joined(claude, {
    files: {
      "home/.claude/settings.json": { permissions: { deny: ["Read(~/**/denied.md)"], ask: ["Read(~/**/asked.md)"] } },
      "home/.sluice/config.yml": { skillRoots: ["~/mine"] },
      "home/mine/sourdough/SKILL.md": skill("sourdough", "Bake sourdough bread."),
      ...Object.fromEntries(names.map((name) => [`home/mine/sourdough/${name}.md`, `The text of ${name}.`])),
    },
  });
  const steps = names.map((name) => claude.read(machine.at(`home/mine/sourdough/${name}.md`)));
  const { requests } = await machine.ask("Bake sourdough bread", steps);
  expect(requests).toHaveLength(4);
  expect(names.map((name) => countIn(requests[3], `The text of ${name}.`))).toEqual([1, 0, 0]);
});

test.concurrent("Claude Code's file of a huge MCP result is stored, and a failure's false end is pointed out", async () => {
  const machine = await joined(claude, {
    commands: ["./fail"],
    servers: { tables: [process.execPath, supportFile("mcp-server.ts"), "dump"] },
    files: {
      "project/fail": { script: '#!/bin/sh\ntail -n "$1" huge.log\nexit 3\n' },
      "project/huge.log": logOf(20_000),
      "project/mcp-may-answer": "",
    },
  });
  const { requests, results } = await machine.ask("Go.", {
    remote: claude.mcp("tables", "dump", { file: "huge.log" }),
    search: claude.mcp("sluice", "context_search", { query: "unit15000" }),
    cutInTheMiddle: claude.shell("./fail 1000"),
    cutShort: claude.shell("./fail 5000"),
  });
  expect(results.remote).toContain("[context-sidecar]");
  expect(results.search).toContain("ok unit15000 passed");
  expect(filesWith(machine.home, KEY)).toEqual([]);
  expect([results.cutInTheMiddle, results.cutShort].map((text) => text.includes("The end."))).toEqual([true, false]);
  expect(requests.slice(-2).map((one) => countIn(one, "That output was cut short"))).toEqual([0, 1]);
});
