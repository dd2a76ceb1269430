// npm runs this after `npm ci` or `npm install` in a checkout, on any Node, with or without devDependencies.
// It is `postprepare`, because a script named `prepare`, `prepack` or `build` breaks `npm install --global git+URL`:
// npm then installs its temporary clone first, globally too, and leaves a link to a folder that it deletes.
import { existsSync } from "node:fs";
import { TOO_OLD } from "../bin/launcher.mjs";
import { fetchNodeIfOld } from "./fetch-node.mjs";

if (!fetchNodeIfOld()) console.error(`${TOO_OLD} Install Node 24 from https://nodejs.org before you run it.`);
if (existsSync(new URL("../node_modules/esbuild", import.meta.url))) await (await import("./bundle.mjs")).bundle();
