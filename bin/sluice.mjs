#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { relaunchOnOldNode } from "../scripts/launcher.mjs";

await relaunchOnOldNode(fileURLToPath(import.meta.url));

// Node does not strip types under node_modules, and jiti does.
const { createJiti } = await import("jiti");
const { main } = await createJiti(import.meta.url, { interopDefault: false }).import("../shim/cli/main.ts");
await main(process.argv);
