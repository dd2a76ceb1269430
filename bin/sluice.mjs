#!/usr/bin/env node
import { load } from "./load.mjs";

// Only an older Node needs the launcher, or a process that it started, which has a channel to it.
if (Number.parseInt(process.versions.node, 10) < 24 || process.send)
  await (await import("./launcher.mjs")).relaunchOnOldNode();

/** Node's streams take longer to set up than all the rest of an idle event, so they only finish what a pipe is not ready for. */
async function readInput() {
  const chunks = [];
  try {
    do {
      const chunk = Buffer.allocUnsafe(64 * 1024);
      chunks.push(chunk.subarray(0, process.getBuiltinModule("node:fs").readSync(0, chunk)));
    } while (chunks.at(-1).length > 0);
  } catch {
    chunks.push(...(await process.stdin.toArray()));
  }
  return Buffer.concat(chunks);
}

const command = process.argv.some((word) => /^(?:-h|--help)$/.test(word)) ? "help" : process.argv[2];

// An agent waits for the hook on every prompt and tool call, so it loads no more than its event needs.
if (command === "hook") {
  const input = await readInput();
  const isIdle = input.includes('"tool_') && (await (await load("shim/agents/hook/idle.ts")).isIdle(input));
  if (!isIdle) await (await load("shim/agents/hook/main.ts")).main(process.argv, input);
  // The agent waits for the exit too, and Node would first finish compiling and collecting what will never run again.
  if (process.getActiveResourcesInfo().length === 0) process.exit();
} else if (command === "mcp") {
  await (await load("shim/agents/hook/mcp.ts")).main();
} else {
  await (await load("shim/cli/main.ts")).main(process.argv);
}
