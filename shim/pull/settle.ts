// Brings one skill's folder to its goal, unless that would lose someone's work.
import { join } from "node:path";
import { failureOf, SluiceError } from "../../shared/errors.ts";
import { unpackDownload } from "../../shared/records/archive.ts";
import { manifestOf } from "../../shared/records/snapshot.ts";
import type { TeamSource } from "../catalog/team/source.ts";
import { type Copy, compareCopy, findCopy, isEmpty, replaceCopy } from "./copy.ts";
import type { Goal, Target } from "./goals.ts";
import type { LockedSkill } from "./lockfile.ts";
import { whyRevoked } from "./revoked.ts";

export interface Outcome {
  name: string;
  status: "added" | "updated" | "restored" | "unchanged" | "removed" | "refused";
  version?: number;
  /** The version that an update replaced. */
  from?: number;
  reason?: string;
  /** The local edits that stood in the way, or that `force` discarded. */
  edits?: string[];
}

/** What is known of a skill: its entry in the lockfile, and what this machine last wrote. */
export interface Standing {
  name: string;
  locked?: LockedSkill;
  written?: LockedSkill;
}

export type Settled = Standing & { outcome?: Outcome };

export interface Job {
  team: TeamSource;
  folder: string;
  force?: boolean;
  dryRun?: boolean;
}

const EDITS_SHOWN = 10;

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ") || undefined;

/** The folder, and which known snapshot it is. If it is none, its edits are counted from the nearest. */
function examine({ folder }: Job, { name, locked, written }: Standing, next?: LockedSkill) {
  const known = [next, written, locked].filter((skill) => skill !== undefined);
  const copy = findCopy(
    join(folder, name),
    known.flatMap(({ files }) => files),
  );
  const distinct = known.filter((skill, at) => known.findIndex((one) => one.snapshot === skill.snapshot) === at);
  const differences = isEmpty(copy) ? [] : distinct.map((skill) => ({ skill, ...compareCopy(copy, skill.files) }));
  const match = differences.find(({ edits }) => edits.length === 0);
  const base = differences.find(({ skill }) => skill.snapshot === (written ?? locked)?.snapshot) ?? differences[0];
  const edits = copy.isBlocked ? ["a link or a file is in the folder's place"] : match ? [] : (base?.edits ?? []);
  return { copy, match, edits };
}

function refuseEdits(standing: Standing, edits: string[], verb: string, why: string | undefined): Settled {
  const { name, locked, written } = standing;
  const more = edits.length > EDITS_SHOWN ? `, and ${edits.length - EDITS_SHOWN} more` : "";
  const list = edits.slice(0, EDITS_SHOWN).join(", ") + more;
  const fault = locked || written ? `It has local edits (${list}).` : `Sluice did not write that folder (${list}).`;
  const reason = sentences(why, fault, `Move it away, or add --force to ${verb} it.`);
  return { ...standing, outcome: { name, status: "refused", version: (written ?? locked)?.version, reason, edits } };
}

function erase({ dryRun }: Job, copy: Copy): void {
  if (!dryRun) replaceCopy(copy, []);
}

function remove(job: Job, standing: Standing, reason: string): Settled {
  const { name, locked, written } = standing;
  const { copy, edits } = examine(job, standing);
  // Nothing lists it any more, so what is there now is the user's own.
  if (!locked && (edits.length > 0 || isEmpty(copy))) return { name };
  if (edits.length > 0 && !job.force) return refuseEdits(standing, edits, "delete", reason);
  erase(job, copy);
  const version = (written ?? locked)?.version;
  return { name, outcome: { name, status: "removed", version, reason, ...(edits.length > 0 && { edits }) } };
}

function recorded(
  { name, locked }: Standing,
  next: LockedSkill,
  details: Partial<Outcome>,
  had?: LockedSkill,
): Settled {
  const { version } = next;
  const from = [locked, had].find((skill) => skill && skill.version !== version)?.version;
  const status = !locked ? "added" : from ? "updated" : (details.status ?? "unchanged");
  return { name, locked: next, written: next, outcome: { name, version, from, ...details, status } };
}

async function write(job: Job, standing: Standing, target: Target, why: string | undefined): Promise<Settled> {
  const revoked = whyRevoked(job.team, target);
  if (revoked) throw new SluiceError("revoked", revoked);

  const held = [standing.locked, standing.written].find((skill) => skill?.snapshot === target.snapshot)?.files;
  if (held && compareCopy(findCopy(join(job.folder, target.name), held), held).isExact)
    return recorded(standing, { ...target, files: held }, { reason: why });

  const files = await unpackDownload(await job.team.client.download(target.snapshot), target.snapshot);
  // Nothing is awaited from here on, so an edit made during the download is seen, and Ctrl-C leaves no half.
  const next = { ...target, files: manifestOf(files) };
  const { copy, match, edits } = examine(job, standing, next);
  if (edits.length > 0 && !job.force) return refuseEdits(standing, edits, "overwrite", why);
  if (!job.dryRun) replaceCopy(copy, files);

  const wasConverted = match?.skill === next && !match.isExact;
  const reason = sentences(why, wasConverted && "Its line ends or executable bits differed.");
  return recorded(standing, next, { status: "restored", reason, ...(edits.length > 0 && { edits }) }, match?.skill);
}

/** Whatever else a pull could not or was not asked to do, an unedited copy of a revoked snapshot does not stay. */
function withoutRevoked(job: Job, settled: Settled): Settled {
  const { name, locked, written, outcome } = settled;
  const why = [written, locked].map((skill) => skill && whyRevoked(job.team, skill)).find(Boolean);
  if (!why) return settled;
  const { copy, match, edits } = examine(job, settled);
  const explain = (...more: string[]) => sentences(outcome?.reason, !outcome?.reason?.includes(why) && why, ...more);

  if (match && whyRevoked(job.team, match.skill)) {
    erase(job, copy);
    const reason = outcome ? explain(`Its copy ${job.dryRun ? "would be" : "was"} removed.`) : why;
    return {
      name,
      locked,
      outcome: { name, status: outcome?.status ?? "removed", version: match.skill.version, reason },
    };
  }
  if (edits.length === 0) return settled;
  if (outcome?.edits) return { ...settled, outcome: { ...outcome, reason: explain() } };
  const reason = explain(
    `Its copy has local edits (${edits.slice(0, EDITS_SHOWN).join(", ")}), so delete it yourself.`,
  );
  return { ...settled, outcome: { name, status: "refused", version: (written ?? locked)?.version, reason, edits } };
}

/** What concerns one skill alone becomes its outcome. A Worker that fails or refuses the login ends the pull. */
async function orRefusal(standing: Standing, work: () => Settled | Promise<Settled>): Promise<Settled> {
  try {
    return await work();
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code === "unreachable" || code === "unauthorized") throw error;
    return { ...standing, outcome: { name: standing.name, status: "refused", reason: message } };
  }
}

export async function settle(job: Job, standing: Standing, findGoal: () => Promise<Goal>): Promise<Settled> {
  const settled = await orRefusal(standing, async () => {
    const goal = await findGoal();
    if (goal.action === "write") return write(job, standing, goal.target, goal.reason);
    return goal.action === "remove" ? remove(job, standing, goal.reason) : standing;
  });
  return orRefusal(settled, () => withoutRevoked(job, settled));
}
