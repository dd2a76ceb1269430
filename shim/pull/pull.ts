import pMap from "p-map";
import { SluiceError } from "../../shared/errors.ts";
import { compareText } from "../../shared/text.ts";
import type { TeamSource } from "../catalog/team/source.ts";
import { lockPathOf } from "./folders.ts";
import { isWhole, type PullRequest, planPull } from "./goals.ts";
import { emptyLock, type LockedSkill, printLock, readLock, writeLock } from "./lockfile.ts";
import { readReceipt, writeReceipt } from "./receipt.ts";
import { type Outcome, type Settled, settle } from "./settle.ts";

export interface PullOptions extends PullRequest {
  force?: boolean;
  dryRun?: boolean;
}

export interface PullReport {
  folder: string;
  lockfile: string;
  lockfileChanged: boolean;
  dryRun: boolean;
  skills: Outcome[];
  /** What is wrong with no skill in particular. */
  problems: string[];
}

const DOWNLOADS_AT_ONCE = 6;

/** The cache may not stand in for the Worker here, since it may not know of a revocation. */
async function bringUpToDate(team: TeamSource): Promise<void> {
  await team.refresh();
  const { failure } = team.status();
  if (failure) throw new SluiceError(failure.code, failure.message);
}

const byName = (skills: (LockedSkill | undefined)[]) =>
  new Map(skills.filter((skill) => skill !== undefined).map((skill) => [skill.name, skill]));

/**
 * Brings a skills folder and its lockfile in line with the request. `home` is Sluice's own folder.
 * @example await pull(team, home, "/project/.agents/skills", { skills: [{ name: "deploy", version: 3 }] });
 */
export async function pull(team: TeamSource, home: string, folder: string, options: PullOptions): Promise<PullReport> {
  const { force, frozen, dryRun = false } = options;
  const lockfile = lockPathOf(folder);
  const found = readLock(lockfile);
  if (!found && (isWhole(options) || options.remove))
    throw new SluiceError("not_found", `There is no ${lockfile}. Start one with \`sluice pull NAME\` or --view VIEW.`);
  const lock = found ?? emptyLock();
  // Deleting the lockfile is how a user makes the skills their own.
  const receipt = found ? readReceipt(home, folder) : byName([]);

  await bringUpToDate(team);
  const { views, names, goalOf, problems } = await planPull(team, lock, options);
  const all = [...new Set([...names, ...receipt.keys()])].sort(compareText);
  const states: Settled[] = all.map((name) => ({ name, locked: lock.skills.get(name), written: receipt.get(name) }));

  // After a failure nothing new starts, and what has been written is still recorded.
  const failures: unknown[] = [];
  const advance = async (standing: Settled) =>
    failures.length > 0
      ? standing
      : settle({ team, folder, force, dryRun }, standing, () => goalOf(standing.name)).catch((error: unknown) => {
          failures.push(error);
          return standing;
        });
  const settled = await pMap(states, advance, { concurrency: DOWNLOADS_AT_ONCE });

  const next = { views, skills: byName(settled.map(({ locked }) => locked)) };
  const lockfileChanged = !frozen && printLock(next) !== printLock(lock);
  if (!dryRun) {
    if (lockfileChanged) writeLock(lockfile, next);
    writeReceipt(home, folder, byName(settled.map(({ written }) => written)));
  }
  if (failures.length > 0) throw failures[0];
  const skills = settled.flatMap(({ outcome }) => outcome ?? []);
  return { folder, lockfile, lockfileChanged, dryRun, skills, problems };
}
