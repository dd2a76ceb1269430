// For an agent that can only be given a whole folder, setup moves the snapshots into one, and leaves a link.
import { existsSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { lstatOf } from "../lib/folders.ts";
import { attempt } from "../lib/leftovers.ts";
import { snapshotRootOf } from "./snapshot-cache.ts";

/** It is in that agent's own folder, and Sluice's home has a link of the same name. */
export const GEMINI_FOLDER = "sluice-read-only";
export const movedSnapshotsOf = (parent: string): string => join(parent, GEMINI_FOLDER, "dist", "snapshots");

/** The user may delete either end. Without the link, a revocation would not reach the copies. */
export function mendSnapshotLink(home: string): void {
  const [root, moved] = [snapshotRootOf(home), movedSnapshotsOf(home)];
  if (existsSync(root)) return;
  attempt(() => {
    if (!lstatOf(root)) return existsSync(moved) && symlinkSync(moved, root, "junction");
    return readlinkSync(root) === moved && rmSync(root);
  });
}
