// Carries out the plan's action on one skill's folder, unless that would lose someone's work.

import { join } from "node:path";
import { failureOf, isOutage, SluiceError } from "../../../shared/errors.ts";
import { unpackDownload } from "../../../shared/records/archive.ts";
import { type ManifestItem, manifestOf, type SnapshotFile, snapshotId } from "../../../shared/records/snapshot.ts";
import type { Team } from "../../catalog/team/team.ts";
import { isIgnoredBelow, repositoriesOver } from "../../lib/git.ts";
import { adapted } from "./adapt.ts";
import { type Copy, compareCopy, findCopy, isEmpty } from "./copy.ts";
import { type LockedSkill, writtenOf } from "./lockfile.ts";
import { type PullAction, type Target, whyWithdrawn } from "./plan.ts";
import { replaceCopy } from "./replace.ts";

export interface PullOutcome {
  name: string;
  status: "added" | "updated" | "restored" | "unchanged" | "removed" | "refused";
  version?: number;
  /** The version that an update replaced. */
  from?: number;
  reason?: string;
  /** The local edits that stood in the way, or that `force` discarded. */
  edits?: string[];
}

export interface SkillState {
  name: string;
  /** Its entry in the lockfile. */
  locked?: LockedSkill;
  /** What this machine last put in its folder. */
  installed?: LockedSkill;
  outcome?: PullOutcome;
}

export interface Job {
  team: Team;
  folder: string;
  force?: boolean;
  /** Whether a private skill may go where git would commit it. */
  allowPrivate?: boolean;
  frozen?: boolean;
  /** Where folders are built. A dry run has none. */
  staging?: string;
  /** Called before a skill's folder is written. */
  announce(skill: LockedSkill): void;
}

const EDITS_SHOWN = 10;

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ") || undefined;

/** The folder, and which known snapshot it is. If it is none, its edits are counted from the nearest. */
function examine({ team, folder }: Job, { name, locked, installed }: SkillState, next?: LockedSkill) {
  const known = [installed, locked, next].filter((skill) => skill !== undefined);
  const copy = findCopy(join(folder, name), known.flatMap(writtenOf));
  const ids = known.map((skill) => snapshotId(writtenOf(skill)) + skill.snapshot);
  const distinct = known.filter((_, at) => ids.indexOf(ids[at]!) === at);
  const [nearest] = (isEmpty(copy) ? [] : distinct)
    .map((skill) => ({ skill, ...compareCopy(copy, writtenOf(skill)) }))
    .sort((a, b) => a.edits.length - b.edits.length);
  const revoked = nearest && whyWithdrawn(team, nearest.skill);
  // An earlier pull may have deleted a revoked snapshot's files from around the user's own.
  const edits = copy.isBlocked
    ? ["a link or a file is in the folder's place"]
    : (nearest?.edits.filter((edit) => !(revoked && edit.startsWith("deleted "))) ?? []);
  return { copy, nearest, revoked, edits };
}

function listEdits(edits: string[]): string {
  const more = edits.length > EDITS_SHOWN ? `, and ${edits.length - EDITS_SHOWN} more` : "";
  return edits.slice(0, EDITS_SHOWN).join(", ") + more;
}

function refuseEdits(state: SkillState, edits: string[], verb: string, why: string | undefined): SkillState {
  const { name, locked, installed } = state;
  const fault = locked || installed ? "It has local edits" : "Sluice did not write that folder";
  const reason = sentences(why, `${fault} (${listEdits(edits)}).`, `Move it away, or add --force to ${verb} it.`);
  return { ...state, outcome: { name, status: "refused", version: (installed ?? locked)?.version, reason, edits } };
}

function deleteFiles({ staging }: Job, copy: Copy): void {
  if (staging && !isEmpty(copy)) replaceCopy(copy, [], staging);
}

function remove(job: Job, state: SkillState, reason: string): SkillState {
  const { name, locked, installed } = state;
  const { copy, edits } = examine(job, state);
  // Nothing lists it any more, so what is there now is the user's own.
  if (!locked && (edits.length > 0 || isEmpty(copy))) return { name };
  if (edits.length > 0 && !job.force) return refuseEdits(state, edits, "delete", reason);
  deleteFiles(job, copy);
  const version = (installed ?? locked)?.version;
  return { name, outcome: { name, status: "removed", version, reason, ...(edits.length > 0 && { edits }) } };
}

function recorded(
  { name, locked }: SkillState,
  next: LockedSkill,
  details: Partial<PullOutcome>,
  had?: LockedSkill,
): SkillState {
  const { version } = next;
  const earlier = [locked, had].find(
    (skill) => skill && (skill.version !== version || skill.snapshot !== next.snapshot),
  );
  const from = earlier?.version === version ? undefined : earlier?.version;
  const status = !locked ? "added" : earlier ? "updated" : (details.status ?? "unchanged");
  return { name, locked: next, installed: next, outcome: { name, version, from, ...details, status } };
}

/** After a restore, a version's number may stand for other content. */
async function isInCatalog(team: Team, { name, version, snapshot }: Target): Promise<boolean> {
  if (team.source.get(name)?.snapshot === snapshot) return true;
  // If this fails, the download that follows says why.
  return (await team.client.recordAt(name, version).catch(() => undefined))?.snapshot === snapshot;
}

async function download(team: Team, { name, version, snapshot }: Target): Promise<SnapshotFile[]> {
  const archive = await team.client.download(snapshot).catch((error: unknown) => {
    if (failureOf(error).code !== "not_found") throw error;
    const lacks = `The catalog lacks the snapshot that the lockfile has as version ${version} (${snapshot.slice(0, 12)}).`;
    const fix = team.source.get(name)
      ? `\`sluice pull ${name}@latest\` takes the live version.`
      : `\`sluice pull --remove ${name}\` drops it.`;
    throw new SluiceError("not_found", `${lacks} It was removed, or lost in a restore. ${fix}`);
  });
  return unpackDownload(archive, snapshot);
}

/** Whoever can read a repository would get the copy, and keep it on leaving the team. */
function assertStaysPrivate({ folder }: Job, name: string): void {
  const [repository] = repositoriesOver(folder);
  if (!repository || isIgnoredBelow(repository, join(folder, name, "SKILL.md"))) return;
  const fix = "Pull it with --global, have git ignore its folder, or add --allow-private.";
  throw new SluiceError("forbidden", `It is private, and git would commit this copy. ${fix}`);
}

async function write(job: Job, state: SkillState, planned: Target, why: string | undefined): Promise<SkillState> {
  const target = { ...planned, private: (job.team.source.get(planned.name) ?? planned).private };
  const revoked = whyWithdrawn(job.team, target);
  if (revoked) throw new SluiceError("revoked", revoked);
  if (target.private && !state.locked?.private && !job.allowPrivate) assertStaysPrivate(job, target.name);

  const isExact = (files: ManifestItem[]) => compareCopy(findCopy(join(job.folder, target.name), files), files).isExact;
  const held = [state.locked, state.installed].find((skill) => skill?.snapshot === target.snapshot);
  // A frozen lockfile from an earlier release has the files as they are stored.
  const isAsStored = job.frozen && !state.locked?.written;
  // What is written of an adapted skill depends on the folder and the release, so it is worked out each time.
  if (held && !held.written && (isAsStored || !job.team.source.get(target.name)?.adapted) && isExact(held.files)) {
    if (!(await isInCatalog(job.team, target))) await download(job.team, target);
    return recorded(state, { ...target, files: held.files }, { reason: why });
  }

  const stored = await download(job.team, target);
  // Nothing is awaited from here on, so an edit made during the download is seen.
  const files = isAsStored ? stored : adapted(stored, target.name, job.folder);
  const written = manifestOf(files);
  const isAdapted = snapshotId(written) !== target.snapshot;
  const next = { ...target, files: manifestOf(stored), written: isAdapted ? written : undefined };
  if (held && isExact(written)) return recorded(state, next, { reason: why });
  const { copy, nearest, edits } = examine(job, state, next);
  if (edits.length > 0 && !job.force) return refuseEdits(state, edits, "overwrite", why);
  if (job.staging) {
    job.announce(next);
    replaceCopy(copy, files, job.staging);
  }

  const had = edits.length === 0 ? nearest : undefined;
  const wasConverted = had?.skill.snapshot === next.snapshot && !had.isExact;
  const reason = sentences(why, wasConverted && "Its line ends or executable bits differed.");
  return recorded(state, next, { status: "restored", reason, ...(edits.length > 0 && { edits }) }, had?.skill);
}

/** Whatever else a pull could not or was not asked to do, no unedited file of a revoked snapshot stays. */
function withoutRevoked(job: Job, state: SkillState): SkillState {
  const { name, locked, installed, outcome } = state;
  if (![installed, locked].some((skill) => skill && whyWithdrawn(job.team, skill))) return state;
  const { copy, nearest, revoked, edits } = examine(job, state);
  if (!nearest || !revoked || copy.isBlocked) return state;
  deleteFiles(job, { ...copy, paths: new Set(nearest.unedited) });

  const { version } = nearest.skill;
  const explain = (...more: (string | false)[]) =>
    sentences(outcome?.reason, !outcome?.reason?.includes(revoked) && revoked, ...more);
  if (edits.length === 0) {
    const reason = outcome ? explain(`Its copy ${job.staging ? "was" : "would be"} removed.`) : revoked;
    return { name, locked, outcome: { name, status: outcome?.status ?? "removed", version, reason } };
  }
  const reason = explain(
    nearest.unedited.length > 0 && `Its unedited files ${job.staging ? "were" : "would be"} removed.`,
    !outcome?.edits && `Its local edits stay (${listEdits(edits)}), so delete them yourself.`,
  );
  return { ...state, outcome: { name, status: "refused", version, reason, edits } };
}

/** What concerns one skill alone becomes its outcome. A Worker that fails or refuses the login ends the pull. */
async function orRefusal(state: SkillState, work: () => SkillState | Promise<SkillState>): Promise<SkillState> {
  try {
    return await work();
  } catch (error) {
    const { code, message } = failureOf(error);
    if (isOutage(error) || code === "unauthorized") throw error;
    return { ...state, outcome: { name: state.name, status: "refused", reason: message } };
  }
}

export async function applyAction(
  job: Job,
  state: SkillState,
  findAction: () => Promise<PullAction>,
): Promise<SkillState> {
  const applied = await orRefusal(state, async () => {
    const action = await findAction();
    if (action.type === "write") return write(job, state, action.target, action.reason);
    return action.type === "remove" ? remove(job, state, action.reason) : state;
  });
  return orRefusal(applied, () => withoutRevoked(job, applied));
}
