// From the lockfile, the command line and the catalog to what should become of each skill. Nothing here writes.

import type { TeamRecord } from "../../../shared/api/records.ts";
import { failureOf, SluiceError } from "../../../shared/errors.ts";
import { slipsOf } from "../../../shared/records/slips.ts";
import type { Team } from "../../catalog/team/team.ts";
import { findView } from "../../catalog/views.ts";
import type { Lock, LockedSkill } from "./lockfile.ts";

export interface SkillSpec {
  name: string;
  /** Without one, a pin that the lockfile has holds. */
  version?: number | "latest";
}

export interface PullArguments {
  skills?: SkillSpec[];
  views?: string[];
  /** Drops these skills and Views instead of adding them. */
  remove?: boolean;
  frozen?: boolean;
}

export type Target = Omit<LockedSkill, "files" | "written">;

export type PullAction =
  { type: "write"; target: Target; reason?: string } | { type: "remove"; reason: string } | { type: "leave" };

export interface PullPlan {
  views: string[];
  /** Every skill that may need an action. */
  names: string[];
  /** Those that the command line has. */
  named: Set<string>;
  /** Throws if that skill cannot be had. */
  actionFor(name: string): Promise<PullAction>;
  problems: string[];
}

export const isWhole = ({ skills = [], views = [] }: PullArguments): boolean => skills.length + views.length === 0;

/**
 * A sentence that says why, if this snapshot has been revoked, or is private and no longer this login's.
 * With no snapshot, if any version of the name has been revoked.
 */
export function whyWithdrawn(team: Team, skill: Pick<Target, "name"> & Partial<Target>): string | undefined {
  const { name, snapshot } = skill;
  const error = snapshot ? team.withdrawals.whyBlocked(snapshot) : team.withdrawals.whyMissing({ name });
  if (error?.code === "revoked") return error.message;
  return skill.private && !team.source.get(name) ? "It is private, and this login does not have it." : undefined;
}

export const LEAVE: PullAction = { type: "leave" };
const UNLISTED: PullAction = { type: "remove", reason: "The lockfile no longer lists it." };

/** Others use a pulled folder and its lockfile, so a tester pulls what everyone gets. */
export async function write(
  team: Team,
  record: TeamRecord,
  follows: Target["follows"],
  reason?: string,
): Promise<PullAction> {
  const { name, kind, version, snapshot, layout, trial } = record;
  if (trial?.live && follows !== "pin")
    return write(team, await team.client.recordAt(name, trial.live), follows, reason);
  if (trial) throw new SluiceError("conflict", `Version ${version} is on trial. Pull it once it is promoted.`);
  const siblings = layout?.siblings.length ? layout.siblings.map((one) => one.name) : undefined;
  if (kind === "skill") return { type: "write", target: { name, follows, version, snapshot, siblings }, reason };
  throw new SluiceError("invalid_request", `It is a ${kind}, and a skills folder holds only skills.`);
}

/** The skills of a View, or nothing if the team has no such View. */
async function membersOf(team: Team, text: string): Promise<{ id: string; names: string[] } | undefined> {
  const view = findView(await team.source.views.list(), text);
  if (!view) return undefined;
  const includes = view === "all" ? () => true : await team.source.views.filterOf(view);
  const names = [...team.source.rows()]
    .filter((row) => row.kind === "skill" && includes(row) && (!row.trial || row.trial.live))
    .map(({ name }) => name);
  return { id: view === "all" ? view : view.id, names };
}

async function planViews(team: Team, lock: Lock, { views: texts = [], remove }: PullArguments) {
  const asked = await Promise.all(texts.map(async (text) => ({ text, view: await membersOf(team, text) })));
  for (const { text, view } of asked) {
    if (remove && !lock.views.includes(view?.id ?? text))
      throw new SluiceError("not_found", `The lockfile has no View "${text}".`);
    if (!remove && !view) throw new SluiceError("not_found", `The team has no View "${text}". See \`sluice view\`.`);
  }
  const ids = asked.map(({ text, view }) => view?.id ?? text);
  const views = remove ? lock.views.filter((id) => !ids.includes(id)) : [...new Set([...lock.views, ...ids])];
  const found = await Promise.all(views.map((id) => membersOf(team, id)));
  return {
    views,
    gone: views.filter((_, at) => !found[at]),
    members: new Set(found.flatMap((view) => view?.names ?? [])),
    askedMembers: new Set(asked.flatMap(({ view }) => view?.names ?? [])),
  };
}

async function onceHad(team: Team, name: string): Promise<boolean> {
  return team.client.versions(name).then(Boolean, (error: unknown) => {
    if (failureOf(error).code !== "not_found") throw error;
    return false;
  });
}

/** A login to the wrong Worker must not pass for a catalog that has dropped every skill. */
async function assertOnceHad(team: Team, name: string): Promise<void> {
  if (await onceHad(team, name)) return;
  const fix = `Check the login, or drop it with \`sluice pull --remove ${name}\`.`;
  const fault = `The catalog at ${team.client.login.url} has never had it, or it is now private to another team.`;
  throw new SluiceError("not_found", `${fault} ${fix}`);
}

function liveRecord(team: Team, name: string): TeamRecord {
  const live = team.source.get(name);
  if (live) return live;
  const revoked = whyWithdrawn(team, { name });
  const near = slipsOf(name).find((one) => team.source.get(one));
  const advice = near ? `Did you mean ${near}?` : "Find one with `sluice search`.";
  throw new SluiceError("not_found", revoked ?? `The team has no skill of that name. ${advice}`);
}

async function namedAction(team: Team, { name, version }: SkillSpec, locked?: LockedSkill): Promise<PullAction> {
  const live = liveRecord(team, name);
  if (typeof version === "number") return write(team, await team.client.recordAt(name, version), "pin");
  if (version || locked?.follows !== "pin") return write(team, live, "latest");
  return { type: "write", target: locked, reason: `It is pinned. \`sluice pull ${name}@latest\` lifts the pin.` };
}

/** What a skill in the lockfile becomes when nobody has named it. */
async function followedAction(team: Team, locked: LockedSkill, isMember: boolean): Promise<PullAction> {
  const live = team.source.get(locked.name);
  if (!live && locked.private && !(await onceHad(team, locked.name))) return LEAVE;
  const reason = whyWithdrawn(team, locked);
  // The pin stays in the lockfile, for when the revocation is lifted.
  if (locked.follows === "pin" && reason) {
    const fix = live ? `sluice pull ${locked.name}@latest` : `sluice pull --remove ${locked.name}`;
    throw new SluiceError("revoked", `${reason} \`${fix}\` ends the pin.`);
  }
  if (!live) {
    if (!reason) await assertOnceHad(team, locked.name);
    return { type: "remove", reason: reason ?? "It has left the catalog." };
  }
  if (locked.follows === "pin") return { type: "write", target: locked };
  if (live.kind !== "skill") return { type: "remove", reason: reason ?? `It is now a ${live.kind}.` };
  if (locked.follows === "latest") return write(team, live, "latest", reason);
  if (isMember) return write(team, live, "view", reason);
  return { type: "remove", reason: reason ?? "It is in none of the lockfile's Views." };
}

async function droppedAction(
  team: Team,
  name: string,
  locked: LockedSkill | undefined,
  isMember: boolean,
): Promise<PullAction> {
  if (!locked) throw new SluiceError("not_found", "The lockfile does not list it.");
  if (locked.follows === "sibling") throw new SluiceError("conflict", "Another skill here uses it. Drop that one.");
  if (!isMember) return { type: "remove", reason: "You dropped it." };
  if (locked.follows !== "view") return write(team, liveRecord(team, name), "view", "A View still holds it.");
  throw new SluiceError("conflict", "It comes with a View. Drop that with `sluice pull --remove --view VIEW`.");
}

function frozenPlan({ views, skills }: Lock): PullPlan {
  const actionFor = async (name: string): Promise<PullAction> => {
    const target = skills.get(name);
    return target ? { type: "write", target } : UNLISTED;
  };
  return { views, names: [...skills.keys()], named: new Set(), actionFor, problems: [] };
}

/** A request that names skills or Views is about those alone, so `--force` cannot reach further than was meant. */
export async function planPull(team: Team, lock: Lock, request: PullArguments): Promise<PullPlan> {
  if (request.frozen) return frozenPlan(lock);
  const specs = new Map(request.skills?.map((spec) => [spec.name, spec]));
  const { views, gone, members, askedMembers } = await planViews(team, lock, request);

  async function actionFor(name: string): Promise<PullAction> {
    const [spec, locked, isMember] = [specs.get(name), lock.skills.get(name), members.has(name)];
    if (spec) return request.remove ? droppedAction(team, name, locked, isMember) : namedAction(team, spec, locked);

    if (locked?.follows === "sibling" && !isMember) return LEAVE;
    const hasLeftItsView = locked?.follows === "view" && !isMember;
    // It may have come with the View that is gone, which says nothing about the skill.
    if (hasLeftItsView && gone.length > 0) return LEAVE;
    if (hasLeftItsView && request.remove && request.views?.length)
      return { type: "remove", reason: "You dropped its View." };
    const isAsked = !request.remove && (askedMembers.has(name) || (hasLeftItsView && request.views?.length));
    if (!isWhole(request) && !isAsked) return LEAVE;
    if (locked) return followedAction(team, locked, isMember);
    return isMember ? write(team, liveRecord(team, name), "view") : UNLISTED;
  }

  const problems = (isWhole(request) ? gone : []).map(
    (id) => `The team has no View "${id}" now. Its skills stay until \`sluice pull --remove --view ${id}\`.`,
  );
  return {
    views,
    names: [...lock.skills.keys(), ...specs.keys(), ...members],
    named: new Set(specs.keys()),
    actionFor,
    problems,
  };
}
