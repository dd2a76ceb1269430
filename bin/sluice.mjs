#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { relaunchOnOldNode } from "../scripts/launcher.mjs";
import { load } from "./load.mjs";

await relaunchOnOldNode(fileURLToPath(import.meta.url));

// An agent waits for the hook on every prompt, so it skips the other commands' modules.
const isHook = process.argv[2] === "hook" && !process.argv.some((word) => /^(?:-h|--help)$/.test(word));
const { main } = await load(isHook ? "shim/agents/hook/main.ts" : "shim/cli/main.ts");
await main(process.argv);
