import type { Principal } from "../../shared/api/tokens.ts";
import { authorize } from "../access/can.ts";
import { LINK_HOLDER } from "../access/principals.ts";
import { withStandIns } from "../access/stand-ins.ts";
import { teamsSeenBy, visibleTables } from "../access/visibility.ts";
import { Checks } from "./checks.ts";
import type { Core } from "./core.ts";
import { FeedbackBox } from "./feedback.ts";
import { Governance } from "./governance.ts";
import { Health } from "./health/health.ts";
import { Lookups } from "./lookups.ts";
import { Machines } from "./machines.ts";
import { Offboarding } from "./offboarding.ts";
import { Publisher } from "./publisher.ts";
import { Search } from "./search.ts";
import { Tables } from "./tables.ts";
import { TrialControl } from "./trial-control.ts";
import type { StandIn } from "./trials.ts";
import { VisibleSnapshots } from "./visible-snapshots.ts";

/** The catalog as one principal sees it, for one request. What they may not see is not in it. */
export class Store extends Tables {
  readonly principal: Principal;
  readonly needsSecondPerson: boolean;
  /** The same without the principal's trials, for whatever decides about what is live. */
  readonly published: Store;
  readonly trialControl: TrialControl;
  readonly snapshots: VisibleSnapshots;
  readonly index: Search;
  readonly lookups: Lookups;
  readonly feedback: FeedbackBox;
  readonly machines: Machines;
  readonly checks: Checks;
  readonly health: Health;
  readonly publisher: Publisher;
  readonly governance: Governance;
  readonly modelCalls: Core["modelCalls"];
  readonly linkArchives: Core["linkArchives"];
  readonly #core: Core;

  constructor(core: Core, principal: Principal, standIns: StandIn[] = core.trials.standInsFor(principal)) {
    const db = core.db.through(withStandIns(visibleTables(principal), standIns));
    const teams = teamsSeenBy(principal);
    const isTester = standIns.length > 0;
    super(db, (teams?.join() ?? "*") + (isTester ? JSON.stringify(standIns) : ""), standIns);
    this.#core = core;
    this.principal = principal;
    this.needsSecondPerson = core.needsSecondPerson;
    this.published = isTester ? new Store(core, principal, []) : this;
    this.trialControl = new TrialControl(core, this.published);
    this.snapshots = new VisibleSnapshots(db, core.snapshots, principal);
    this.index = new Search(core.index, teams, this.records);
    this.lookups = new Lookups(db, this, core.keptAnswers);
    this.checks = isTester ? this.published.checks : new Checks(db, this.index);
    this.health = isTester ? this.published.health : new Health(db, this, core.keptHealth);
    this.publisher = new Publisher(core, this.published);
    this.governance = new Governance(core, this.published);
    this.feedback = new FeedbackBox(db, this, principal);
    this.machines = new Machines(db, this, principal);
    this.modelCalls = core.modelCalls;
    this.linkArchives = core.linkArchives;
  }

  /** What no table's filter covers. */
  get admin() {
    authorize(this.principal, "administer");
    const { tokens, identities, backup, restorer } = this.#core;
    return { tokens, identities, backup, restorer, offboarding: new Offboarding(this.#core, this.principal) };
  }

  asLinkHolder(): Store {
    return new Store(this.#core, LINK_HOLDER);
  }
}
