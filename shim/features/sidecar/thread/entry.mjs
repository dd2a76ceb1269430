import { parentPort } from "node:worker_threads";
import { load } from "../../../../bin/load.mjs";

const { serve } = await load("shim/features/sidecar/thread/serve.ts");
serve(parentPort);
