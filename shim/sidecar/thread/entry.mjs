import { parentPort } from "node:worker_threads";

// Bun loads TypeScript anywhere. Node does not under node_modules, and jiti does.
const { serve } = process.versions.bun
  ? await import("./serve.ts")
  : await (await import("jiti")).createJiti(import.meta.url, { interopDefault: false }).import("./serve.ts");
serve(parentPort);
