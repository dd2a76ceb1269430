// Locks between processes. A lock is the folder `PATH.lock`, which its holder keeps touching.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SluiceError } from "../../shared/errors.ts";

/** A lock that has gone untouched for this long was a killed process's, so a holder must not block for longer. */
export const STALE_MS = 4000;
const WAIT_MS = 60_000;
const POLL_MS = 40;

type Release = () => Promise<void>;

const ignore = () => {};

/** Nothing while another process has it. */
async function tryLock(path: string, onLost: () => void): Promise<Release | undefined> {
  // The library's exit handler would make this signal fatal, where a write past the size limit should only fail.
  if (!process.listeners("SIGXFSZ").includes(ignore)) process.on("SIGXFSZ", ignore);
  const { lock } = (await import("proper-lockfile")).default;
  const take = (name: string, onCompromised: () => void) =>
    lock(name, { realpath: false, stale: STALE_MS, update: 1000, onCompromised }).catch((error) => {
      if (error.code !== "ELOCKED") throw error;
      return undefined;
    });
  // Two processes that found the same stale lock could each remove the other's new one, so they try one at a time.
  const leave = await take(`${path}.turn`, ignore);
  try {
    return leave && (await take(path, onLost));
  } finally {
    await leave?.().catch(ignore);
  }
}

/** Nothing if it is still taken after `waitMs`. Unless it is released sooner, a lock lasts as long as the process. */
export async function acquireLock(path: string, waitMs: number, onLost: () => void): Promise<Release | undefined> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const deadline = performance.now() + waitMs;
  for (;;) {
    const release = await tryLock(path, onLost);
    if (release || performance.now() >= deadline) return release;
    await sleep(POLL_MS * (0.5 + Math.random()));
  }
}

/**
 * Runs `work` while no other process, and no other call, does so for `path`, which need not exist. Not re-entrant.
 * @example await withLock(statePath, async () => writeState(statePath, change(readState(statePath))));
 */
export async function withLock<T>(path: string, work: () => Promise<T>, waitMs = WAIT_MS): Promise<T> {
  let isLost = false;
  const release = await acquireLock(path, waitMs, () => {
    isLost = true;
  });
  if (!release) {
    const waited = `Another Sluice process has been using ${path} for over ${Math.ceil(waitMs / 1000)} s.`;
    throw new SluiceError("busy", `${waited} Try again when it has finished.`);
  }
  try {
    const result = await work();
    if (isLost) throw new SluiceError("busy", `Another process took over ${path} while this one stalled. Try again.`);
    return result;
  } finally {
    // One that cannot be removed goes stale.
    await release().catch(ignore);
  }
}
