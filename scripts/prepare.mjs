// npm runs this after `npm ci` and in a git install, on any Node, with or without devDependencies.
import { existsSync } from "node:fs";
import { isOldNode, TOO_OLD } from "../bin/launcher.mjs";
import { fetchNodeIfOld } from "./fetch-node.mjs";

// npm builds a git install in its cache, and would throw away a Node that was fetched there.
const isCheckout = !import.meta.url.includes("/_cacache/");
if (isOldNode && !(isCheckout && fetchNodeIfOld()))
  console.error(`${TOO_OLD} Install Node 24 from https://nodejs.org before you run it.`);
if (existsSync(new URL("../node_modules/esbuild", import.meta.url))) await (await import("./bundle.mjs")).bundle();
