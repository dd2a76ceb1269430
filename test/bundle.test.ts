// Each test changes a copy of the package, whose `dist/` the global setup built.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ROOT, writeTree } from "./support/files.ts";
import { textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { openAgent } from "./support/sessions.ts";

const COPIED = ["bin", "dist", "scripts", "shared", "shim", "builtin-skills", "package.json", "tsconfig.json"];
const OLD_NODE = ["--import", 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.1.0"})'];

/** Its files have new times, as a tarball's do. `omit` names dependencies to leave out. */
function copyPackage({ isInstalled = false, omit = [] } = {}) {
  const home = tree();
  const root = path.join(home, isInstalled ? "node_modules/pi-sluice" : "sluice");
  const modules = path.join(isInstalled ? home : root, "node_modules");
  const at = (name) => path.join(root, name);
  for (const name of COPIED) fs.cpSync(path.join(ROOT, name), at(name), { recursive: true });
  const names = fs.readdirSync(path.join(ROOT, "node_modules")).filter((name) => ![".cache", ...omit].includes(name));
  writeTree(modules, Object.fromEntries(names.map((name) => [name, { link: path.join(ROOT, "node_modules", name) }])));

  const node = (args, env) =>
    spawnSync(process.execPath, args, { cwd: root, env: { HOME: home, TMPDIR: home, ...env }, encoding: "utf8" });
  function evaluate(code) {
    const { stdout, stderr } = node(["--input-type=module", "-e", `import { load } from "./bin/load.mjs"; ${code}`]);
    expect(stderr).toBe("");
    return stdout.trim();
  }
  /** Where the library's code is running from, by its stack trace. */
  function origin() {
    const stack = evaluate(`try { (await import("pi-sluice")).createRanker() } catch (e) { console.log(e.stack) }`);
    expect(stack).toMatch(/^TypeError.*\n.*\/shared\//);
    return stack.includes("/dist/shared/") ? "bundle" : "source";
  }
  return { home, at, node, evaluate, origin };
}

test("the bundle runs while its sources have the same content, whatever their times", () => {
  const { at, origin } = copyPackage();
  expect(origin()).toBe("bundle");

  // Of the same length, and older than the bundle.
  const file = at("shared/ranking/rank.ts");
  const [before, { atime, mtime }] = [fs.readFileSync(file, "utf8"), fs.statSync(file)];
  fs.writeFileSync(file, before.replace(/\n$/, " "));
  fs.utimesSync(file, atime, mtime);
  expect(origin()).toBe("source");
  fs.writeFileSync(file, before);
  expect(origin()).toBe("bundle");

  for (const bundle of fs.globSync(at("dist/shared/*.js"))) fs.truncateSync(bundle, 100);
  expect(origin()).toBe("source");
});

test("a changed dependency or a deleted file makes the bundle stale", () => {
  const { at, node, origin } = copyPackage({ omit: ["porter2"] });
  fs.cpSync(path.join(ROOT, "node_modules/porter2"), at("node_modules/porter2"), { recursive: true });
  expect(origin()).toBe("bundle");
  fs.appendFileSync(at("node_modules/porter2/package.json"), "\n");
  expect(origin()).toBe("source");

  fs.rmSync(at("shim/agents/hook/event.ts"));
  expect(node(["bin/sluice.mjs", "hook"]).stderr).toContain("ERR_MODULE_NOT_FOUND");
});

test("under node_modules the bundle runs, and without it the source", () => {
  const { at, origin } = copyPackage({ isInstalled: true });
  expect(origin()).toBe("bundle");
  fs.rmSync(at("dist"), { recursive: true });
  expect(origin()).toBe("source");
});

test("source that is loaded again has its edits", () => {
  const { at, evaluate } = copyPackage();
  writeTree(at("shared"), { "outer.ts": 'export * from "./inner.ts";' });
  const loads = `for (const n of [1, 2, 3]) {
    (await import("node:fs")).writeFileSync("shared/inner.ts", "export const n: number = " + n);
    console.log((await load("shared/outer.ts")).n);
  }`;
  expect(evaluate(loads)).toBe("1\n2\n3");
});

test("a session of Pi outlives a rebuild, and a reload gives it the new bundle, or newer source", async () => {
  const { at, node } = copyPackage();
  writeTree(at("."), {
    "reload.ts": `export default (api) => {
      api.registerCommand("again", { handler: (_, context) => context.reload() });
      api.registerCommand("which", { handler: (_, context) => context.ui.notify(String(globalThis.which), "info") });
    };`,
  });
  const upgrade = (name) =>
    fs.appendFileSync(at("shim/agents/pi/extension.ts"), `globalThis.which = "${name}" + new Error().stack;\n`);
  const agent = await openAgent("pi", { extensions: [at("shim/sluice.ts"), at("reload.ts")] });

  upgrade("second");
  expect(node(["scripts/prepare.mjs"])).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect(fs.globSync(at("dist/shim/agents/pi/*.js"))).toHaveLength(1);
  expect(await agent.command("/sluice doctor")).toMatch(/\w/);
  expect(await agent.command("/which")).toBe("undefined");
  await agent.step("/again");
  expect(await agent.command("/which")).toMatch(/^second.*\n.*\/dist\/shim\//);

  upgrade("third");
  await agent.step("/again");
  expect(await agent.command("/which")).toMatch(/^third.*\n.*\/pi\/extension\.ts/);
  const [builtin] = fs.readdirSync(at("builtin-skills"));
  expect(textOf(await agent.ask(`$${builtin}`))).toContain(`name="${builtin}"`);
  expect(agent.notices()).toEqual([]);
});

test("on an old Node the command fetches nothing, and `npm ci` fetches one if it can", () => {
  const { home, at, node } = copyPackage({ omit: ["esbuild"] });
  const fetching = `#!/bin/sh\n[ $1 = create ] || exit 0\n/bin/mkdir -p "$5/bin" && /bin/ln -s "${process.execPath}" "$5/bin/node"`;
  writeTree(home, { "works/micromamba": { script: fetching }, "fails/micromamba": { script: "#!/bin/sh\nexit 1" } });
  const run = (args, tools) => node([...OLD_NODE, ...args], { PATH: path.join(home, tools) });
  const advice = expect.stringContaining("Sluice needs Node 22.19 or later, and this is 20.1.0. Install Node 24");

  expect(run(["bin/sluice.mjs", "--version"], "works")).toMatchObject({ status: 1, stderr: advice });
  for (const tools of ["none", "fails"])
    expect(run(["scripts/prepare.mjs"], tools)).toMatchObject({ status: 0, stderr: advice });
  expect(fs.existsSync(at(".node"))).toBe(false);

  expect(run(["scripts/prepare.mjs"], "works").status).toBe(0);
  expect(run(["bin/sluice.mjs", "--version"], "none")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^\d/),
  });
});

test("no script makes npm prepare a git install, which it cannot do for a global one", () => {
  const { scripts } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));
  const triggers = ["build", "prepare", "prepack", "preinstall", "install", "postinstall"];
  expect(triggers.filter((name) => name in scripts)).toEqual([]);
});

test("the hook reads an event that comes late and in pieces, on a pipe that does not wait", async () => {
  const home = tree();
  const [builtin] = fs.readdirSync(path.join(ROOT, "builtin-skills"));
  const event = JSON.stringify({ hook_event_name: "UserPromptSubmit", prompt: `$${builtin} ${"é".repeat(70_000)}` });
  // Opening stdin as a stream makes the pipe non-blocking, and a listener on it shows that the hook has run dry.
  const watch = 'data:text/javascript,process.stdin.once("newListener",()=>console.error("dry"))';
  const args = ["--import", watch, path.join(ROOT, "bin/sluice.mjs"), "hook"];
  const child = spawn(process.execPath, args, { cwd: home, env: { HOME: home } });
  child.stdin.write(event.slice(0, 30));
  child.stderr.once("data", () => child.stdin.end(event.slice(30)));
  expect(await text(child.stdout)).toContain("<sluice-loaded");
});
