import { describeOwnership } from "../../shared/api/teams.ts";
import { type Comparison, isRunning, type Testers, type Trial } from "../../shared/api/trials.ts";
import { SluiceError } from "../../shared/errors.ts";
import { authorize, can } from "../access/can.ts";
import type { Core } from "./core.ts";
import { withheld } from "./review-detail.ts";
import type { Submission } from "./reviews.ts";
import type { Store } from "./store.ts";
import { teamTester } from "./trials.ts";

/** What decides who may try a submission. A publish knows it before there is one. */
type Terms = Pick<Submission, "name" | "snapshot" | "author" | "reviewers" | "owner" | "private">;

/** The trials that one principal may start, change and stop. */
export class TrialControl {
  readonly #core: Core;
  readonly #store: Store;

  constructor(core: Core, store: Store) {
    this.#core = core;
    this.#store = store;
  }

  /** The testers that are asked for, or with none, the caller. Throws unless the caller may give it to them. */
  check(terms: Terms, asked: Testers): string[] {
    const { accounts, teams, ownerships, scopes, history } = this.#core;
    const { principal, publisher } = this.#store;
    const { name, snapshot, author } = terms;
    const isUnnamed = asked.teams.length + asked.people.length === 0;
    const isCaller = (key: string) => key === principal.id || key === principal.name;
    const isForAuthor = author === principal.id && asked.teams.length === 0 && asked.people.every(isCaller);
    const whyNot = publisher.whyNotApprove(terms, "start the trial");
    // Otherwise anyone could put their own words in place of a rule that binds them.
    if (whyNot && scopes.of(name).requiredIn.length > 0)
      throw new SluiceError("forbidden", `"${name}" is required, so not even its author can start a trial. ${whyNot}`);
    if (whyNot && !isForAuthor)
      throw new SluiceError("forbidden", `${whyNot} Its author can try it alone, by naming no testers.`);

    const why = withheld(this.#store, snapshot);
    if (why) throw new SluiceError("conflict", `This content was ${why}, so it cannot be tried.`);
    // Revoking this name would then take the other record away too.
    if (whyNot && (history.firstNameOf(snapshot) ?? name) !== name)
      throw new SluiceError("conflict", "Another record has had these files. Load that one, or change them.");

    for (const team of asked.teams) teams.assertKnown(team);
    const people = isUnnamed ? [principal] : asked.people.map((key) => (isCaller(key) ? principal : accounts.get(key)));
    for (const ownership of [ownerships.of(name), terms].filter((one) => one.private)) {
      const outsider =
        asked.teams.find((team) => team !== ownership.owner) ??
        people.find((one) => !can({ ...one, role: one.role ?? "reader" }, "read", ownership))?.name;
      if (outsider)
        throw new SluiceError(
          "forbidden",
          `"${name}" is ${describeOwnership(ownership)}, so ${outsider} cannot try it.`,
        );
    }
    return [...asked.teams.map(teamTester), ...people.map(({ id }) => id)];
  }

  /** A maintainer's list replaces the testers, apart from the author. Without one, the caller joins them. */
  start(id: number, asked: Testers): Trial {
    const { db, trials, records } = this.#core;
    const { reviews, publisher, principal } = this.#store;
    const submission = reviews.get(id);
    const { name, snapshot, state, author } = submission;
    if (state !== "pending")
      throw new SluiceError("conflict", `Review ${id} of "${name}" is ${state}. Only one that waits can be tried.`);
    const { revoked } = publisher.objectionsTo(submission);
    if (revoked) throw new SluiceError(revoked.code, revoked.message);
    if (records.find(name)?.snapshot === snapshot)
      throw new SluiceError("conflict", `This content of "${name}" is live already.`);

    const testers = this.check(submission, asked);
    const trial = trials.of(submission);
    const earlier = trial ? trials.testersOf(name, trial.version) : [];
    const joins = asked.teams.length + asked.people.length === 0 || publisher.whyNotApprove(submission);
    const kept = earlier.filter((tester) => joins || tester === author);
    db.transaction(() => trials.set(submission, [...new Set([...kept, ...testers])], principal.name));
    return trials.of(submission)!;
  }

  /** The submission goes on waiting. */
  stop(id: number): void {
    const { db, trials } = this.#core;
    const { reviews, principal } = this.#store;
    const submission = reviews.get(id);
    if (submission.author !== principal.id)
      authorize(principal, "maintain", { owner: submission.reviewers ?? undefined });
    if (!isRunning(trials.of(submission)))
      throw new SluiceError("conflict", `Review ${id} of "${submission.name}" is not on trial.`);
    db.transaction(() => trials.endOf(submission, principal.name));
  }

  /** The use of a running trial beside the live version's, over the same days. */
  compare(submission: Submission): Comparison | undefined {
    const { trials, usage, ownerships } = this.#core;
    const { name, liveVersion } = submission;
    const trial = trials.of(submission);
    if (!isRunning(trial)) return undefined;
    const since = trial.startedAt.slice(0, 10);
    const accounts = trials.accountsOf(name, trial.version, ownerships.of(name));
    const side = (version: number, accounts: number) => ({ version, accounts, ...usage.since(since, name, version) });
    return {
      since,
      trial: side(trial.version, accounts.trial),
      live: liveVersion ? side(liveVersion, accounts.live) : undefined,
    };
  }
}
