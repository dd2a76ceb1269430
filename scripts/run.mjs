// What every npm script goes through: a new enough Node, then the locked dependencies, then the given command.
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { becomeProcess, relaunchOnOldNode } from "../bin/launcher.mjs";
import { fetchNodeIfOld } from "./fetch-node.mjs";
import { installIfMissing } from "./install.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

fetchNodeIfOld();
await relaunchOnOldNode();

installIfMissing(ROOT, "the locked dependencies");

const [command, ...args] = process.argv.slice(2);
const PATH = `${join(ROOT, "node_modules", ".bin")}${delimiter}${process.env.PATH}`;
// On Windows these programs are .cmd files, which Node does not start by itself.
const { spawn } = process.platform === "win32" ? (await import("cross-spawn")).default : {};
await becomeProcess(command === "node" ? process.execPath : command, args, { env: { ...process.env, PATH }, spawn });
