import { spawn } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { shellLine } from "../../../shim/lib/package.ts";
import { sluice } from "../../support/cli.ts";
import { writeTree } from "../../support/files.ts";
import { tree } from "../../support/scratch.ts";
import { startModel } from "./model.ts";

const INSTALLED = path.join(import.meta.dirname, "../clients/node_modules/.bin");
const RUN_TIMEOUT_MS = 180_000;

/** The clients' own switches are not known to stop every outside call. */
function assertOffline() {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("The clients run only where loopback is the whole network. Use `npm run test:agents`.");
}

async function runToEnd(program, args, { input = "", ...options }) {
  assertOffline();
  const child = spawn(program, args, { ...options, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  child.stdin.on("error", () => {}).end(input);
  const timer = setTimeout(() => process.kill(-child.pid, "SIGKILL"), RUN_TIMEOUT_MS);
  const [code, signal] = await once(child, "close").finally(() => clearTimeout(timer));
  return { code: code ?? signal, output };
}

async function runInTerminal(program, args, until, options) {
  assertOffline();
  const command = `stty cols 200 rows 50; exec ${shellLine([program, ...args])}`;
  const child = spawn("script", ["-qfc", command, "/dev/null"], { ...options, timeout: 60_000 });
  let output = "";
  // A screen may be drawn by moving the cursor over its spaces.
  const shown = () => stripVTControlCharacters(output.replace(/\p{Cc}\[[\d;]*[CH]/gu, " ")).replace(/\s+/g, " ");
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    if (shown().includes(until)) child.kill();
  });
  await once(child, "close");
  return shown();
}

/**
 * A developer's machine with one client installed, and nothing of Sluice yet. `files` are relative to its root, which has
 * `home` and `project`. The user allows `commands`, and has the MCP `servers`, each an argv by its name.
 */
export function newMachine(client, { files = {}, commands = [], servers = {} } = {}) {
  assertOffline();
  const root = tree({
    [`bin/${client.id}`]: { link: path.join(INSTALLED, client.id) },
    "project/README.md": "A project.\n",
    "tmp/.keep": "",
  });
  const at = (...names) => path.join(root, ...names);
  const home = writeTree(at("home"), client.files({ commands, servers }));
  writeTree(root, files);
  const env = {
    HOME: home,
    TMPDIR: at("tmp"),
    PATH: [at("bin"), path.dirname(process.execPath), "/usr/bin", "/bin"].join(path.delimiter),
    DO_NOT_TRACK: "1",
  };

  /** Runs the `sluice` command, which must succeed. */
  async function command(...args) {
    const result = await sluice(args, { home, env, cwd: at("project") });
    if (result.code !== 0) throw new Error(`sluice ${args[0]} failed:\n${result.stdout}${result.stderr}`);
    return result;
  }

  /** Runs one of the client's own commands, which must succeed. */
  async function run(args) {
    const options = { cwd: at("project"), env: { ...env, ...client.launch({ url: "http://127.0.0.1" }).env } };
    const { code, output } = await runToEnd(at("bin", client.id), args, options);
    if (code !== 0) throw new Error(`${client.id} ${args.join(" ")} failed:\n${output}`);
  }

  /**
   * Runs the client on one prompt. `steps` are the model's replies in order, in a list or by name, each a reply or a
   * function of the request. "Done." follows them. `aside(request)` may answer a request that is not the conversation's
   * next turn. Gives the turns' `requests`, and in `results` what the model was told of each step that was taken.
   */
  async function ask(prompt, steps = [], { aside, project = "project", ...options } = {}) {
    const requests = [];
    const asides = [];
    const model = await startModel(async (request) => {
      // A title is asked for without tools.
      const reply = (await aside?.(request)) ?? (request.tools.length === 0 && { text: "A title" });
      if (reply) {
        asides.push(request);
        return reply;
      }
      const step = Object.values(steps)[requests.push(request) - 1] ?? { text: "Done." };
      return typeof step === "function" ? step(request) : step;
    });
    const launch = client.launch({ url: model.url, prompt, ...options });
    const cwd = at(project);
    const { code, output } = await runToEnd(at("bin", client.id), launch.args, {
      cwd,
      input: launch.input,
      env: { ...env, PWD: cwd, ...launch.env },
    }).finally(model.close);
    if (model.faults.length > 0) throw model.faults[0];
    if (code !== 0 || requests.length === 0)
      throw new Error(`${client.title} ended with ${code} after ${requests.length} requests:\n${output.slice(-3000)}`);
    const told = Object.keys(steps)
      .slice(0, requests.length)
      .map((name, n) => [name, requests[n + 1]?.results.at(-1) ?? ""]);
    return { requests, asides, output, results: Object.fromEntries(told) };
  }

  /** Runs the client on one prompt in a terminal, until it shows `text` or time is up. Gives what it showed. */
  async function watch(prompt, text, mayRestart = true) {
    let wasAsked = false;
    const model = await startModel(() => {
      wasAsked = true;
      return { text: "Done." };
    });
    const cwd = at("project");
    const launch = client.launch({ url: model.url, prompt });
    const args = client.showingNotices(launch.args, prompt, cwd);
    const options = { cwd, env: { ...env, PWD: cwd, TERM: "xterm-256color", ...launch.env } };
    const shown = await runInTerminal(at("bin", client.id), args, text, options).finally(model.close);
    // OpenCode can stall before it draws anything, on its questions to a terminal that never answers.
    return mayRestart && !wasAsked && !shown.includes(text) ? watch(prompt, text, false) : shown;
  }

  return { home, at, env, sluice: command, run, ask, watch };
}
