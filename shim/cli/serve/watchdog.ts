import { subscribe } from "node:diagnostics_channel";
import { basename } from "node:path";
import { type ChildProcess, startDetached } from "../../lib/process.ts";

/** The shell's input closes when this process ends in any way, even by a kill that no handler sees. */
function watch(child: ChildProcess): void {
  const script = 'read -r line; kill -9 "$1"';
  const watchdog = startDetached(["/bin/sh", "-c", script, "sh", String(child.pid)], { stdin: "pipe" });
  child.once("exit", () => watchdog.kill());
}

/** From now on, no workerd outlives this process. Windows sees to that by itself. */
export function watchWorkerd(): void {
  if (process.platform === "win32") return;
  // Miniflare does not hand out the process that it starts.
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => basename(child.spawnfile).startsWith("workerd") && watch(child));
  });
}
