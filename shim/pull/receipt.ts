// What this machine last wrote to a skills folder. When git brings a teammate's lockfile, only this can tell
// an untouched copy of the earlier version from an edit.
import { join } from "node:path";
import { sha256 } from "../../shared/digest.ts";
import { failureOf } from "../../shared/errors.ts";
import { writeAtomic } from "../files.ts";
import { type LockedSkill, printLock, readLock } from "./lockfile.ts";

export type Receipt = Map<string, LockedSkill>;

const pathOf = (home: string, folder: string): string => join(home, "pulled", `${sha256(folder).slice(0, 16)}.json`);

export function readReceipt(home: string, folder: string): Receipt {
  try {
    return readLock(pathOf(home, folder))?.skills ?? new Map();
  } catch (error) {
    if (failureOf(error).code === "unsupported_format") throw error;
    // Without it more copies count as edited, which loses nothing.
    return new Map();
  }
}

export const writeReceipt = (home: string, folder: string, skills: Receipt): void =>
  writeAtomic(pathOf(home, folder), printLock({ views: [], skills }));
