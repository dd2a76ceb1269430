import type { Ownership } from "../../shared/api/teams.ts";
import { type Principal, ROLES, type Role } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";

/** What there is to do, and the least role that can ever do it. */
export const LEAST_ROLE = {
  read: "reader",
  /** Upload, and put a change up for review. */
  submit: "contributor",
  /** Publish, approve, roll back, revoke and remove, read what is withdrawn, and manage the team's members. */
  maintain: "maintainer",
  /** Have a record loaded in every conversation in some repositories. A public one would reach other teams' too. */
  require: "maintainer",
  /** Tokens, teams, Views, links, mirrors, erasure, backups and the audit log. */
  administer: "admin",
} as const satisfies Record<string, Role>;

export type Action = keyof typeof LEAST_ROLE;

/**
 * Who may do what. Without a record, it says whether there could be one for which the answer is yes.
 *
 * @example can(principal, "maintain", { owner: "payments", private: true })
 */
export function can({ role, teams, maintains }: Principal, action: Action, record?: Ownership): boolean {
  if (ROLES.indexOf(role) < ROLES.indexOf(LEAST_ROLE[action])) return false;
  if (!record || role === "admin") return true;
  const { owner = "" } = record;
  if (action === "require") return Boolean(record.private) && maintains.includes(owner);
  return action === "maintain" ? maintains.includes(owner) : !record.private || teams.includes(owner);
}

/** Throws unless `can` says yes. */
export function authorize(principal: Principal, action: Action, record?: Ownership): void {
  if (can(principal, action, record)) return;
  if (!can(principal, action)) {
    const roles = `the ${LEAST_ROLE[action]} role, and ${principal.name} has ${principal.role}`;
    const whom = action === "maintain" ? "one of the team's maintainers, or an admin" : "an admin";
    throw new SluiceError("forbidden", `This needs ${roles}. Ask ${whom}.`);
  }
  if (action === "require" && !record?.private)
    throw new SluiceError("forbidden", "This needs an admin, since a public record's requirement reaches everyone.");
  const who = LEAST_ROLE[action] === "maintainer" ? "a maintainer" : "a member";
  throw new SluiceError(
    "forbidden",
    record?.owner
      ? `This needs ${who} of ${record.owner}. \`sluice team show ${record.owner}\` says whom to ask.`
      : "This needs an admin, since no team owns it.",
  );
}

/** Whether `reviewer` counts as someone other than an author. A job is no person, and stands for whoever made it. */
export const isSecondPerson = (reviewer: Principal, authors: string[]): boolean =>
  reviewer.kind === "person" && !authors.includes(reviewer.id);
