import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import { SluiceError } from "../../../shared/errors.ts";
import { compareText } from "../../../shared/text.ts";
import { refreshOrThrow } from "../../catalog/status.ts";
import type { Team } from "../../catalog/team/team.ts";
import { removeLeftovers, targetOf } from "../../lib/files.ts";
import { withLock } from "../../lib/lock.ts";
import { applyAction, type Job, type PullOutcome, type SkillState } from "./apply.ts";
import { installedIn } from "./installed.ts";
import { byName, emptyLock, lockPathOf, printLock, readLock, writeLock } from "./lockfile.ts";
import { isWhole, type PullArguments, planPull } from "./plan.ts";
import { withSiblings } from "./siblings.ts";
import { clearStaging, openStaging } from "./staging.ts";

export interface PullOptions extends PullArguments {
  force?: boolean;
  allowPrivate?: boolean;
  dryRun?: boolean;
}

export interface PullReport {
  folder: string;
  lockfile: string;
  lockfileChanged: boolean;
  dryRun: boolean;
  skills: PullOutcome[];
  /** What is wrong with no skill in particular. */
  problems: string[];
}

const DOWNLOADS_AT_ONCE = 6;

const needsLockfile = (options: PullOptions) => isWhole(options) || options.remove;

const noLockfile = (folder: string) =>
  new SluiceError(
    "not_found",
    `There is no ${lockPathOf(folder)}. Start one with \`sluice pull NAME\` or --view VIEW.`,
  );

/** The lockfile and what is installed, with what an interrupted pull had done counted in. */
function readState(home: string, folder: string, options: PullOptions) {
  const found = readLock(lockPathOf(folder));
  const record = installedIn(home, folder, found);
  const lock = found ?? emptyLock();
  const printed = printLock(lock);
  const installed = record.read();
  for (const { skill, views, isLockBehind } of record.unrecorded()) {
    installed.set(skill.name, skill);
    if (!isLockBehind || options.frozen) continue;
    lock.skills.set(skill.name, skill);
    lock.views = [...new Set([...lock.views, ...views])];
  }
  if (!found && lock.skills.size === 0 && needsLockfile(options)) throw noLockfile(folder);
  return { lock, printed, installed, record };
}

/** With no `staging`, it is a dry run. */
async function update(team: Team, home: string, folder: string, options: PullOptions, staging?: string) {
  const { lock, printed, installed, record } = readState(home, folder, options);
  // The cache may not stand in for the Worker here, since it may not know of a revocation.
  await refreshOrThrow(team.source);
  const plan = await planPull(team, lock, options);
  const { views, names, actionFor, problems } = options.frozen ? plan : await withSiblings(team, lock, plan);
  const before = [...new Set([...names, ...installed.keys()])]
    .sort(compareText)
    .map((name): SkillState => ({ name, locked: lock.skills.get(name), installed: installed.get(name) }));
  const job: Job = {
    team,
    folder: targetOf(folder),
    force: options.force,
    allowPrivate: options.allowPrivate,
    frozen: options.frozen,
    staging,
    announce: (skill) => record.announce(skill, views),
  };

  // After a failure nothing new starts, and what has been written is still recorded.
  const failures: unknown[] = [];
  async function advance(state: SkillState): Promise<SkillState> {
    // Lets the lock be renewed during a long run of skills that need no download.
    await setImmediate();
    if (failures.length > 0) return state;
    return applyAction(job, state, () => actionFor(state.name)).catch((error: unknown) => {
      failures.push(error);
      return state;
    });
  }
  const after = await pMap(before, advance, { concurrency: DOWNLOADS_AT_ONCE });

  const lockfile = lockPathOf(folder);
  const next = { views, skills: byName(after.map(({ locked }) => locked)) };
  const lockfileChanged = !options.frozen && printLock(next) !== printed;
  if (staging) {
    if (lockfileChanged) writeLock(lockfile, next);
    record.write(byName(after.map((state) => state.installed)));
  }
  if (failures.length > 0) throw failures[0];
  const skills = after.flatMap(({ outcome }) => outcome ?? []);
  return { folder, lockfile, lockfileChanged, dryRun: !staging, skills, problems };
}

/**
 * Brings a skills folder and its lockfile in line with the request. `home` is Sluice's own folder.
 * @example await pull(team, home, "/project/.agents/skills", { skills: [{ name: "deploy", version: 3 }] });
 */
export async function pull(team: Team, home: string, folder: string, options: PullOptions): Promise<PullReport> {
  if (options.dryRun) return update(team, home, folder, options);
  if (!existsSync(folder) && needsLockfile(options)) throw noLockfile(folder);
  const real = targetOf(folder);
  mkdirSync(real, { recursive: true });

  return withLock(join(real, ".sluice"), async () => {
    removeLeftovers(real);
    const stranded = clearStaging(real).map(
      (path) => `An interrupted pull left an earlier copy in ${path}. Take what is yours from it, and delete it.`,
    );
    try {
      const report = await update(team, home, folder, options, openStaging(real));
      return { ...report, problems: [...report.problems, ...stranded] };
    } finally {
      clearStaging(real);
    }
  });
}
