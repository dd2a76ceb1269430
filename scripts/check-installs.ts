// Installs the committed package outside the checkout, from a tarball and from a git URL, and uses each as a developer would.
// It needs the npm registry, so it is no part of `npm test`.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { promisify } from "node:util";
import { createGunzip } from "node:zlib";
import { formatBytes } from "../shared/limits.ts";
import { ROOT, skill, writeTree } from "../test/support/files.ts";
import { startHost } from "../test/support/host.ts";
import { prepareHost } from "../test/support/host-setup.ts";
import { textOf } from "../test/support/model-mock.ts";
import { scratchFolder, verdict } from "./bench/measure.ts";
import { ENTRIES } from "./bundle.mjs";

const scratch = scratchFolder();
const at = (name) => path.join(scratch, name);
const run = async (program, args, options) =>
  (await promisify(execFile)(program, args, { cwd: scratch, ...options })).stdout.trim();

/** Git's smart protocol on loopback, since neither host takes a `file:` URL. */
async function serveRepository(folder) {
  const server = createServer((request, response) => {
    const isListing = request.method === "GET";
    const git = spawn("git", ["upload-pack", "--stateless-rpc", ...(isListing ? ["--advertise-refs"] : []), folder]);
    response.setHeader("Content-Type", `application/x-git-upload-pack-${isListing ? "advertisement" : "result"}`);
    if (isListing) response.write("001e# service=git-upload-pack\n0000");
    else (request.headers["content-encoding"] ? request.pipe(createGunzip()) : request).pipe(git.stdin);
    git.stdout.pipe(response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/team/sluice.git`;
}

function reportSize(label, folder) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => path.join(parentPath, name));
  const bytes = paths.reduce((total, file) => total + fs.statSync(file).size, 0);
  const native = paths.filter((file) => /\.node$|binding\.gyp$|node_modules\/(?:workerd|@cloudflare)\//.test(file));
  verdict(native.length === 0, `${label}: ${formatBytes(bytes)}, with ${native.length} files of workerd or an addon`);
}

/** Installs the command, then serves, publishes and picks with it. The server is left running. */
async function useCommand(label, spec) {
  const prefix = at(label);
  await run("npm", ["install", "--global", "--prefix", prefix, spec]);
  reportSize(`${label}, npm's install`, prefix);
  const sluice = path.join(prefix, "bin/sluice");
  const env = { ...process.env, SLUICE_HOME: at("home"), SLUICE_ADMIN_TOKEN: "check" };
  const args = ["serve", "--port", "0", "--data", at(`${label}-data`), "--json"];
  const server = spawn(sluice, args, { cwd: scratch, env, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const [output] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const login = { SLUICE_URL: JSON.parse(output).url, SLUICE_TOKEN: "check" };

  await run(sluice, ["publish", at("skills")], { env: { ...env, ...login } });
  const picked = await run(sluice, ["pick", "ship the release"], { env: { ...env, ...login } });
  const page = await (await fetch(`${login.SLUICE_URL}/console`)).text();
  verdict(picked.includes("deploy") && page.includes("Sign in"), `${label}: serve, the console, publish and pick work`);
  return { server, login, folder: path.join(prefix, "lib/node_modules/pi-sluice") };
}

async function useHost(label, host, spec, login) {
  const root = at(`${label}-${host}`);
  const { bin, cwd, env } = prepareHost({ host, root, url: "http://127.0.0.1", extensions: [] });
  // Installing needs the registry, which a session is cut off from.
  const { PI_OFFLINE, HTTP_PROXY, HTTPS_PROXY, NO_PROXY, ...online } = env;
  const userconfig = await run("npm", ["config", "get", "userconfig"]);
  await run(bin, ["install", spec], { cwd, env: { ...process.env, ...online, npm_config_userconfig: userconfig } });
  for (const folder of fs.globSync(path.join(root, "{agent/npm,agent/git,home/.omp/plugins}"))) {
    reportSize(`${label}, ${host}'s install`, folder);
  }

  const script = [
    { tool: "bash", args: { command: "seq -f 'line %g' 9000" } },
    { tool: "context_search", args: { query: '"line 4500"' } },
  ];
  const settings = host === "pi" ? JSON.parse(fs.readFileSync(path.join(root, "agent/settings.json"), "utf8")) : {};
  const session = await startHost({ host, root, extensions: [], env: login, settings, script });
  const { requests } = await session.step("$deploy").finally(session.close);
  const works = /The body of deploy[\s\S]*\[context-sidecar\][\s\S]*4500: line 4500/.test(textOf(requests.at(-1)));
  verdict(works, `${label}: ${host} loads a skill, and the sidecar's thread captures and searches`);
}

writeTree(at("skills"), { "deploy/SKILL.md": skill("deploy", "Ship a release.") });
await run("git", ["clone", "--quiet", ROOT, at("clone")]);
await run("npm", ["ci"], { cwd: at("clone") });
fs.rmSync(at("clone/dist"), { recursive: true });
const tarball = at(await run("npm", ["pack", "--silent", at("clone")]));
console.log(`       the tarball is ${formatBytes(fs.statSync(tarball).size)}`);
const url = await serveRepository(at("clone"));

for (const [label, specs] of Object.entries({
  // OMP takes no tarball, so it links what npm has unpacked.
  tarball: { npm: tarball, pi: `npm:pi-sluice@file:${tarball}` },
  git: { npm: `git+${url}`, pi: `git:${url}`, omp: `git+${url}` },
})) {
  const { server, login, folder } = await useCommand(label, specs.npm);
  if (label === "tarball") {
    const { currentBundleOf } = await import(path.join(folder, "bin/load.mjs"));
    verdict(ENTRIES.every(currentBundleOf), "tarball: every entry runs from its bundle");
  }
  for (const host of ["pi", "omp"]) await useHost(label, host, specs[host] ?? folder, login);
  server.kill();
}
