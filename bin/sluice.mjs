#!/usr/bin/env node
import { load } from "./load.mjs";

// Only an older Node needs the launcher, or a process that it started, which has a channel to it.
if (Number.parseInt(process.versions.node, 10) < 24 || process.send)
  await (await import("./launcher.mjs")).relaunchOnOldNode();

const command = process.argv.some((word) => /^(?:-h|--help)$/.test(word)) ? "help" : process.argv[2];

// An agent waits for the hook on every prompt and tool call, so it loads no more than its event needs.
if (command === "hook") {
  const { readInput, isIdle } = await load("shim/agents/hook/input.ts");
  const input = await readInput();
  if (!(await isIdle(input))) await (await load("shim/agents/hook/main.ts")).main(process.argv, input);
  // The agent waits for the exit too, and Node would first finish compiling and collecting what will never run again.
  if (process.getActiveResourcesInfo().length === 0) process.exit();
} else if (command === "mcp") {
  await (await load("shim/agents/hook/mcp.ts")).main();
} else {
  await (await load("shim/cli/main.ts")).main(process.argv);
}
