import { globSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { warn } from "../output.ts";

/** How long a workerd that was just killed may take to let go of its files. */
const BUSY_MS = 5000;

/**
 * SQLite keeps erased text in freed pages and in its log, and a Worker may not vacuum its own database.
 * Call this only while workerd is stopped, whose writes would fail meanwhile.
 */
export function vacuum(data: string): void {
  for (const file of globSync("*/*Catalog*/*.sqlite", { cwd: data })) {
    const path = join(data, file);
    try {
      const db = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path, { timeout: BUSY_MS });
      try {
        // A temporary file would be one more copy of the catalog, outside its folder.
        db.exec("PRAGMA temp_store = MEMORY; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
      } finally {
        db.close();
      }
    } catch (error) {
      warn(`${path} could not be vacuumed, so erased text may stay in it until the next start: ${messageOf(error)}`);
    }
  }
}
