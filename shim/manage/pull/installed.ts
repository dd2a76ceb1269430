// What this machine has put in a skills folder. When git brings a teammate's lockfile, only this can tell
// an untouched copy of the earlier version from an edit.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../../../shared/digest.ts";
import { failureOf } from "../../../shared/errors.ts";
import { targetOf, writeAtomic, writeDurable } from "../../lib/files.ts";
import { removeTree } from "../../lib/folders.ts";
import { compareCopy, findCopy } from "./copy.ts";
import { byName, emptyLock, type Lock, type LockedSkill, printLock, readLock, writtenOf } from "./lockfile.ts";

function readOwn(path: string): Lock {
  try {
    return readLock(path) ?? emptyLock();
  } catch (error) {
    if (failureOf(error).code === "unsupported_format") throw error;
    // Without it more copies count as edited, which loses nothing.
    return emptyLock();
  }
}

/** `lock` is the folder's lockfile as this pull found it. */
export function installedIn(home: string, folder: string, lock: Lock | undefined) {
  const path = join(home, "pulled", `${shortHash(folder)}.json`);
  const journal = join(home, "pulled", `${shortHash(targetOf(folder))}.journal`);
  const lockHash = shortHash(lock ? printLock(lock) : "");
  return {
    // Deleting the lockfile is how a user makes the skills their own.
    read: () => (lock ? readOwn(path).skills : byName([])),

    /** Comes before a skill's folder changes, so that the next pull knows the copy if this one is cut short. */
    announce(skill: LockedSkill, views: string[]): void {
      const entry = join(journal, `${lockHash}-${shortHash(skill.name + skill.snapshot)}.json`);
      writeAtomic(entry, printLock({ views, skills: byName([skill]) }));
    },

    /** The copies that pulls put in place but were interrupted before recording. `isLockBehind` if the lockfile is as it was then. */
    unrecorded() {
      const entries = existsSync(journal) ? readdirSync(journal).filter((name) => name.endsWith(".json")) : [];
      return entries.flatMap((entry) => {
        const { views, skills } = readOwn(join(journal, entry));
        return [...skills.values()]
          .filter(
            (skill) =>
              compareCopy(findCopy(join(folder, skill.name), writtenOf(skill)), writtenOf(skill)).edits.length === 0,
          )
          .map((skill) => ({ skill, views, isLockBehind: entry.startsWith(lockHash) }));
      });
    },

    write(skills: Lock["skills"]): void {
      writeDurable(path, printLock({ views: [], skills }));
      removeTree(journal);
    },
  };
}
