import type { Change, Outcome } from "../../shared/api/governance.ts";
import type { RepositoryScope, ScopeRequest } from "../../shared/api/scopes.ts";
import type { Ownership, OwnershipRequest } from "../../shared/api/teams.ts";
import { SluiceError } from "../../shared/errors.ts";
import { authorize, can } from "../access/can.ts";
import type { Core } from "./core.ts";
import { amended } from "./ownerships.ts";
import { isSameList } from "./scopes.ts";
import type { Store } from "./store.ts";

/** The changes that one principal may make to published records. `Governor` carries them out. */
export class Governance {
  readonly #core: Core;
  readonly #store: Store;

  constructor(core: Core, store: Store) {
    this.#core = core;
    this.#store = store;
  }

  /** Whether the principal decides about this record. */
  maintains(name: string): boolean {
    return can(this.#store.principal, "maintain", this.#core.ownerships.of(name));
  }

  /** Says of a hidden record what it says of one that never was. */
  authorize(name: string): void {
    if (this.maintains(name)) return;
    this.#store.history.assertKnown(name);
    authorize(this.#store.principal, "maintain", this.#store.ownerships.of(name));
  }

  /** A revocation holds under every name, so copying another team's files must give no power over them. */
  #assertOwnContent(name: string, version?: number): void {
    const { history } = this.#core;
    const firsts = history.snapshotsOf(name, version).flatMap((snapshot) => history.firstNameOf(snapshot) ?? []);
    if (firsts.every((first) => this.maintains(first))) return;
    const message = `Another team's record had these files before "${name}", and would lose them too.`;
    throw new SluiceError("forbidden", `${message} Use \`sluice remove ${name}\`, or ask an admin.`);
  }

  /** A name that has only been on trial has no owner yet, so each version is for the team that it was meant for. */
  #isOwnNewTrial({ name, version }: { name: string; version?: number }): boolean {
    const { records, ownerships, trials } = this.#core;
    const owner = version && !records.has(name) && !ownerships.of(name).owner && trials.ownerOf(name, version);
    return owner ? can(this.#store.principal, "maintain", { owner }) : false;
  }

  #check(change: Change): void {
    if (change.action === "erase") authorize(this.#store.principal, "administer");
    if ("review" in change) return;
    this.#store.history.assertServed(change.name);
    if (!this.#isOwnNewTrial(change)) this.authorize(change.name);
    if (change.action === "revoke") this.#assertOwnContent(change.name, change.version);
  }

  #visible(outcome: Outcome): Outcome {
    const isSeen = ({ name }: { name: string }) => can(this.#store.principal, "read", this.#core.ownerships.of(name));
    return { ...outcome, others: outcome.others.filter(isSeen), remaining: outcome.remaining.filter(isSeen) };
  }

  preview(change: Change): Outcome {
    this.#check(change);
    return this.#visible(this.#core.governor.preview(change));
  }

  async make(change: Change, reason: string): Promise<Outcome> {
    this.#check(change);
    return this.#visible(await this.#core.governor.make(change, reason, this.#store.principal.name));
  }

  setScope(name: string, request: ScopeRequest): RepositoryScope {
    const { db, ownerships, scopes, trials } = this.#core;
    const { principal, history } = this.#store;
    this.authorize(name);
    history.assertKnown(name);
    const held = scopes.of(name);
    const listOf = (key: keyof ScopeRequest) => [...new Set(request[key] ?? held[key])].sort();
    const next = { name, onlyIn: listOf("onlyIn"), requiredIn: listOf("requiredIn") };
    if (!isSameList(held.requiredIn, next.requiredIn)) authorize(principal, "require", ownerships.of(name));
    db.transaction(() => {
      scopes.set(next, principal.name);
      if (held.requiredIn.length > 0 || next.requiredIn.length === 0) return;
      // An author may have started one alone, which a required record does not allow.
      for (const trial of trials.running(name)) trials.end(trial, principal.name, "the record is now required");
    });
    return next;
  }

  /** Making a required record private would lift its requirement for other teams, and tell none of them. */
  whyNotHide(name: string, next: Ownership): string | undefined {
    const { ownerships, scopes } = this.#core;
    if (!next.private || scopes.of(name).requiredIn.length === 0) return undefined;
    const held = ownerships.of(name);
    if (held.private || can(this.#store.principal, "require", held)) return undefined;
    return `"${name}" is required in some repositories, so only an admin can make it private.`;
  }

  setOwnership(name: string, request: OwnershipRequest): Ownership {
    const { db, ownerships, teams } = this.#core;
    const { principal } = this.#store;
    this.authorize(name);
    const next = amended(ownerships.of(name), request);
    if (!this.#core.records.has(name) && !ownerships.of(name).owner) this.#store.history.assertKnown(name);
    if (next.owner) teams.assertKnown(next.owner);
    const required = this.whyNotHide(name, next);
    if (required) throw new SluiceError("forbidden", required);
    db.transaction(() => ownerships.set(name, next, principal.name));
    return next;
  }
}
