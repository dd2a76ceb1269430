import { parentPort } from "node:worker_threads";
import { load } from "../../../bin/load.mjs";

const { serve } = await load("shim/sidecar/thread/serve.ts");
serve(parentPort);
