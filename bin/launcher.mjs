// Runs on any Node that has ES modules. On Node 22 every command starts here, so most imports come late.
const [major, minor] = process.versions.node.split(".").map(Number);
const RELAUNCHED = "SLUICE_RELAUNCHED";

export const isOldNode = major < 22 || (major === 22 && minor < 19);
export const TOO_OLD = `Sluice needs Node 22.19 or later, and this is ${process.versions.node}.`;
/** Where a checkout's npm scripts put the Node that they fetch. */
export const FETCHED = new URL("../.node/current", import.meta.url);

/** Runs a program in this one's place: signals reach it, and its exit ends this process with the same code. */
export async function becomeProcess(command, args, { env, spawn }) {
  const [own, { constants }] = await Promise.all([import("node:child_process"), import("node:os")]);
  // A Node script gets a channel, by which `endWithLauncher` learns that this process is gone.
  const options = /(^|[\\/])node(\.exe)?$/.test(command)
    ? { stdio: ["inherit", "inherit", "inherit", "ipc"], env: { ...env, [RELAUNCHED]: "1" } }
    : { stdio: "inherit", env };
  const child = (spawn ?? own.spawn)(command, args, options);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  return new Promise((_, reject) => {
    child.on("error", reject);
    child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
  });
}

/** The channel closes when the launcher is killed outright, which no signal handler would see. */
function endWithLauncher() {
  if (process.env[RELAUNCHED] && process.send) {
    const end = () => process.kill(process.pid, "SIGTERM");
    if (!process.connected) end();
    process.on("disconnect", end);
    process.channel?.unref();
  }
  delete process.env[RELAUNCHED];
}

/** Returns on a Node that is new enough. On an older one, runs this script again on a checkout's own, or exits. */
export async function relaunchOnOldNode() {
  if (!isOldNode) return endWithLauncher();
  const [fs, path, url] = await Promise.all([import("node:fs"), import("node:path"), import("node:url")]);
  const bin = path.join(url.fileURLToPath(FETCHED), "bin");
  if (!fs.existsSync(path.join(bin, "node"))) {
    console.error(`${TOO_OLD} Install Node 24 from https://nodejs.org.`);
    process.exit(1);
  }
  const env = { ...process.env, PATH: `${bin}${path.delimiter}${process.env.PATH}` };
  await becomeProcess(path.join(bin, "node"), process.argv.slice(1), { env });
}
