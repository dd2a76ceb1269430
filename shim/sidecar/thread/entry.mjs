import module from "node:module";
import { parentPort } from "node:worker_threads";

module.enableCompileCache?.();

// Node does not strip types under node_modules. jiti does, but takes a second longer until its cache is warm.
const needsJiti = !process.versions.bun && import.meta.url.includes("/node_modules/");
const { serve } = needsJiti
  ? await (await import("jiti")).createJiti(import.meta.url, { interopDefault: false }).import("./serve.ts")
  : await import("./serve.ts");
serve(parentPort);
