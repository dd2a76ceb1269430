// The one way that Sluice runs another program: from an argv and never through a shell, so an argument stays one.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { decode } from "../../shared/decode.ts";
import { KiB, MiB } from "../../shared/limits.ts";
import { crossSpawn, isWindows } from "./windows.ts";

export type { ChildProcess };

export interface Launch {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal;
}

type RunOptions = Launch & { maxBytes?: number; input?: string | Uint8Array };

/** Why a process is over. */
export type Ending = "exit" | "missing" | "timeout" | "abort" | "overflow";

const KILL_AFTER_MS = 1000;
export const MAX_OUTPUT_BYTES = 16 * MiB;
const STDERR_BYTES = 4 * KiB;

const spawner = (): { spawn: typeof spawn; sync: typeof spawnSync } =>
  isWindows() ? crossSpawn() : { spawn, sync: spawnSync };

/** For a host that exits without waiting. */
const groups = new Set<number>();
const killAll = () => {
  for (const pid of groups) signalTree(pid, "SIGKILL");
};

/** False if no process of the tree is left. */
function signalTree(pid: number, signal: NodeJS.Signals): boolean {
  try {
    if (!isWindows()) return process.kill(-pid, signal);
    spawn("taskkill", ["/pid", String(pid), "/t", "/f"]).on("error", () => {});
  } catch {}
  return false;
}

/** Starts a program in a group of its own. Whatever it starts ends with it, at its deadline, or on abort. */
export function start([command = "", ...args]: readonly string[], { cwd, env, timeoutMs, signal }: Launch) {
  const child = spawner().spawn(command, args, { cwd, env, detached: !isWindows(), windowsHide: true });
  const { pid } = child;
  let ending: Ending | undefined;
  let stderr = Buffer.alloc(0);
  if (pid && groups.add(pid).size === 1) process.prependListener("exit", killAll);

  function forget(): void {
    if (pid && groups.delete(pid) && groups.size === 0) process.off("exit", killAll);
    // A descendant that has left the group may still hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
  }
  function stop(reason: Ending): void {
    if (ending) return;
    ending = reason;
    clearTimeout(deadline);
    const isAlive = pid !== undefined && signalTree(pid, "SIGTERM");
    setTimeout(() => {
      if (isAlive) signalTree(pid, "SIGKILL");
      forget();
    }, KILL_AFTER_MS).unref();
  }

  const deadline = setTimeout(stop, timeoutMs, "timeout");
  const abort = () => stop("abort");
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk: Buffer) => {
    stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_BYTES);
  });
  child.on("exit", () => stop("exit"));

  // Never rejects.
  const ended = once(child, "close")
    .catch(() => stop("missing"))
    .then(() => {
      signal?.removeEventListener("abort", abort);
      return { ending: ending ?? "exit", status: child.exitCode, stderr: decode(stderr) };
    });
  return { child, stop, ended };
}

/** Runs a program to its end. `stdout` is what it had printed by then, up to `maxBytes`. */
export async function run(argv: readonly string[], { input, maxBytes = MAX_OUTPUT_BYTES, ...launch }: RunOptions) {
  const { child, stop, ended } = start(argv, launch);
  const chunks: Buffer[] = [];
  let size = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    if (size <= maxBytes) chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) stop("overflow");
  });
  child.stdin.end(input);
  const outcome = await ended;
  const stdout = decode(Buffer.concat(chunks).subarray(0, maxBytes));
  return { ...outcome, ending: size > maxBytes ? ("overflow" as const) : outcome.ending, stdout };
}

/** Runs a program for its effect. If it fails, the error has the end of what it said. */
export async function runOrThrow(argv: readonly string[], launch: Launch): Promise<void> {
  const { child, ended } = start(argv, launch);
  child.stdin.end();
  child.stdout.resume();
  const { ending, status, stderr } = await ended;
  if (ending === "missing") throw new Error(`${argv[0]} cannot be started.`);
  if (ending !== "exit" || status !== 0)
    throw new Error(`${argv.join(" ")} failed (${ending === "exit" ? `status ${status}` : ending}).\n${stderr}`.trim());
}

/** Whether a program ends with status 0. This blocks, so it is only for a caller that cannot wait for a promise. */
export const succeedsSync = ([command = "", ...args]: readonly string[], { cwd, env, timeoutMs }: Launch): boolean =>
  spawner().sync(command, args, { cwd, env, timeout: timeoutMs, stdio: "ignore", windowsHide: true }).status === 0;

/** What a program prints, or nothing if it fails. This blocks too. */
export function outputSync([command = "", ...args]: readonly string[], { cwd, env, timeoutMs }: Launch): string {
  const options = { cwd, env, timeout: timeoutMs, maxBuffer: Infinity, windowsHide: true };
  const { status, stdout } = spawner().sync(command, args, options);
  return status === 0 ? decode(stdout) : "";
}

/** Starts a program that outlives this process and does not keep it alive. Its output and its failure go unseen. */
export function startDetached(
  [command = "", ...args]: readonly string[],
  { cwd, stdin = "ignore" }: { cwd?: string; stdin?: "ignore" | "pipe" },
): ChildProcess {
  const child = spawner().spawn(command, args, {
    cwd,
    detached: true,
    stdio: [stdin, "ignore", "ignore"],
    windowsHide: true,
  });
  child.on("error", () => {}).unref();
  return child;
}
