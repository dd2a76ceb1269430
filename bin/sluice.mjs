#!/usr/bin/env node
import { load } from "./load.mjs";

// The launcher is for an older Node, and for a relaunched process, which is known by the channel to its parent.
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
  // Only a tool event can be idle. The bytes of UTF-16, which starts with its mark, do not show what it is.
  const mayBeIdle = input.includes('"tool_') || input[0] >= 0xfe;
  const isIdle = mayBeIdle && (await (await load("shim/agents/hook/idle.ts")).isIdle(input));
  if (!isIdle) await (await load("shim/agents/hook/main.ts")).main(process.argv, input);
  // The agent waits for the exit too, and Node would first finish compiling and collecting what will never run again.
  if (process.getActiveResourcesInfo().length === 0) process.exit();
} else if (command === "mcp") {
  await (await load("shim/agents/hook/mcp.ts")).main();
} else {
  await (await load("shim/cli/main.ts")).main(process.argv);
}
