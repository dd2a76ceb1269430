import { parentPort } from "node:worker_threads";
import { load } from "./load.mjs";

const { serve } = await load("shim/features/sidecar/thread/serve.ts");
serve(parentPort);
