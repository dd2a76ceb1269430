// What can be checked of Windows elsewhere. None of this has run there.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { hookCommandOf, isOurs } from "../shim/agents/hook/setup/hooks.ts";
import { isExecutable } from "../shim/lib/executable.ts";
import { writeAtomic } from "../shim/lib/files.ts";
import { run } from "../shim/lib/process.ts";
import { crossSpawn } from "../shim/lib/windows.ts";
import { tree } from "./support/scratch.ts";

const NODE = String.raw`C:\Program Files\nodejs\node.exe`;
const CLI = String.raw`C:\Users\R&D O'Neil\pi-sluice\bin\sluice.mjs`;

beforeEach(() => {
  // It must be loaded for this system, where it has no cmd.exe to call.
  crossSpawn();
  const real = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: "win32" });
  return () => Object.defineProperty(process, "platform", real);
});

test("a hook's command suits the shell that its agent uses, and is known again as ours", () => {
  const commands = ["codex", "gemini", "claude"].map((agent) => hookCommandOf(agent, [NODE, CLI]));
  const [codex, gemini, claude] = commands.map((command) => command.split(" hook ")[0]);
  expect([codex, gemini]).toEqual(Array(2).fill(String.raw`C:"\Program Files\nodejs\node.exe" "${CLI}"`));
  expect(execFileSync("sh", ["-c", `printf '%s\\n' ${claude}`], { encoding: "utf8" })).toBe(`${NODE}\n${CLI}\n`);
  expect(commands.map((command) => isOurs({ command }))).toEqual([true, true, true]);
  expect(hookCommandOf("codex", ["C:\\node.exe", "C:\\sluice.mjs"])).toMatch(/^C:\\node.exe C:\\sluice.mjs hook /);
  for (const folder of ["%TEMP%", "$HOME"])
    expect(() => hookCommandOf("codex", [NODE, `C:\\${folder}\\sluice.mjs`])).toThrow(/another folder/);
});

test("a script keeps the execute bit that git has for it, and otherwise gets one by its first line", () => {
  const files = { "marked one": "echo", "plain.sh": "#!/bin/sh", "new.py": "#!/usr/bin/env python3", "new.md": "# A" };
  const folder = tree(files);
  for (const args of [
    ["init", "-q"],
    ["add", "plain.sh"],
    ["add", "--chmod=+x", "marked one"],
  ])
    execFileSync("git", args, { cwd: folder });
  const executable = Object.keys(files).filter((name) => isExecutable(path.join(folder, name), 0o666));
  expect(executable).toEqual(["marked one", "new.py"]);
});

test("a write outlasts a reader that has the file open", () => {
  const { renameSync } = fs;
  const busy = [1, 2];
  const rename = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (busy.pop()) throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
    renameSync(from, to);
  });
  const file = path.join(tree({ "held.json": "old" }), "held.json");
  writeAtomic(file, "new");
  expect([fs.readFileSync(file, "utf8"), rename.mock.calls.length]).toEqual(["new", 3]);
});

test("programs are started by the library that knows .cmd files", async () => {
  const spawn = vi.spyOn(createRequire(import.meta.url)("cross-spawn"), "spawn");
  expect((await run(["echo", "a b"], { timeoutMs: 10_000 })).stdout).toBe("a b\n");
  expect(spawn.mock.calls[0].slice(0, 2)).toEqual(["echo", ["a b"]]);
});
