#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { relaunchOnOldNode } from "../scripts/launcher.mjs";

await relaunchOnOldNode(fileURLToPath(import.meta.url));

// Node does not strip types under node_modules, and jiti does.
const { createJiti } = await import("jiti");
const entry =
  process.argv[2] === "hook" && !process.argv.some((word) => /^(?:-h|--help)$/.test(word))
    ? "../shim/cli/hook/main.ts"
    : "../shim/cli/main.ts";
const { main } = await createJiti(import.meta.url, { interopDefault: false }).import(entry);
await main(process.argv);
