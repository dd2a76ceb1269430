import { join } from "node:path";
import { SluiceError } from "../../../shared/errors.ts";
import { stampAt } from "../../lib/files.ts";
import { acquireLock, STALE_MS } from "../../lib/lock.ts";
import { fail } from "../output.ts";

const TRY_MS = 250;

/** Keeps other servers out of `data` for as long as this process lives, since two would damage each other's writes. */
export async function lockData(data: string): Promise<void> {
  const path = join(data, "serve");
  function onLost(): void {
    fail({ code: "conflict", message: `This server has lost its hold on ${data}, so it stops. Start it again.` });
    process.exit();
  }
  // A killed server's lock stays as it is until it goes stale, and a running one's is renewed.
  const found = stampAt(`${path}.lock`);
  const deadline = performance.now() + 2 * STALE_MS;
  do {
    if (await acquireLock(path, TRY_MS, onLost)) return;
  } while (stampAt(`${path}.lock`) === found && performance.now() < deadline);
  const fix = "Stop that one, or give this one another folder with --data.";
  throw new SluiceError("conflict", `Another \`sluice serve\` is using ${data}. ${fix}`);
}
