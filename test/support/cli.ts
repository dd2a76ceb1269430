import { execFile } from "node:child_process";
import path from "node:path";
import { ROOT } from "./files.ts";

export const SLUICE = path.join(ROOT, "bin/sluice.mjs");

/** Runs the real command with nothing of the caller's environment but PATH. */
export function sluice(args, { home, env = {}, input = "", cwd = home }) {
  const options = { cwd, env: { PATH: process.env.PATH, HOME: home, ...env }, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [SLUICE, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
    child.stdin.end(input);
  });
}
