#!/usr/bin/env node
import { relaunchOnOldNode } from "./launcher.mjs";

await relaunchOnOldNode();
const { load } = await import("./load.mjs");

// An agent waits for the hook on every prompt and tool call, so it loads no more than its event needs.
if (process.argv[2] === "hook" && !process.argv.some((word) => /^(?:-h|--help)$/.test(word))) {
  const { readInput, isIdle } = await load("shim/agents/hook/input.ts");
  const input = await readInput();
  if (!isIdle(input)) await (await load("shim/agents/hook/main.ts")).main(process.argv, input);
} else {
  await (await load("shim/cli/main.ts")).main(process.argv);
}
