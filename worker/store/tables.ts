import { Accounts } from "./accounts.ts";
import { Audit } from "./audit.ts";
import type { Database } from "./database.ts";
import { History } from "./history.ts";
import { Ownerships } from "./ownerships.ts";
import { Records } from "./records.ts";
import { Reviews } from "./reviews.ts";
import { Revocations } from "./revocations.ts";
import { Scopes } from "./scopes.ts";
import { Shares } from "./shares.ts";
import { Subscriptions } from "./subscriptions.ts";
import { Teams } from "./teams.ts";
import { type StandIn, Trials } from "./trials.ts";
import { Usage } from "./usage.ts";
import { Views } from "./views.ts";

/** The parts of the store that are nothing but queries. They see what their database lets them, and cost nothing to make. */
export abstract class Tables {
  /** Whether every publish waits for someone other than its author. */
  abstract readonly needsSecondPerson: boolean;
  readonly audit: Audit;
  readonly history: History;
  readonly records: Records;
  readonly ownerships: Ownerships;
  readonly scopes: Scopes;
  readonly revocations: Revocations;
  readonly subscriptions: Subscriptions;
  readonly reviews: Reviews;
  readonly trials: Trials;
  readonly accounts: Accounts;
  readonly teams: Teams;
  readonly shares: Shares;
  readonly views: Views;
  readonly usage: Usage;

  constructor(db: Database, audience?: string, standIns: StandIn[] = []) {
    this.audit = new Audit(db);
    this.history = new History(db);
    this.records = new Records(db, this.history, audience, standIns);
    this.ownerships = new Ownerships(db, this);
    this.scopes = new Scopes(db, this);
    this.revocations = new Revocations(db, this.history);
    this.subscriptions = new Subscriptions(db, this.audit);
    this.trials = new Trials(db, this);
    this.reviews = new Reviews(db, this.audit, this.trials);
    this.accounts = new Accounts(db);
    this.teams = new Teams(db, this);
    this.shares = new Shares(db, this.audit);
    this.views = new Views(db, this.records, this.shares, this.audit);
    this.usage = new Usage(db);
  }
}
