import type { PromptResult } from "../../../shared/api/checks.ts";
import { type HealthQuery, type HealthReport, SELDOM_READ } from "../../../shared/api/health.ts";
import { sha256 } from "../../../shared/digest.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { compareText } from "../../../shared/text.ts";
import { type Checks, pause } from "../checks.ts";
import type { Database } from "../database.ts";
import type { Tables } from "../tables.ts";
import type { KeptWork, Stored } from "./kept.ts";
import { failuresOf, type Surveyed, skillsToTry, surveyCatalog } from "./survey.ts";

const COPIES_LISTED = 10;

/** Pairs in which one is first for the other's example. Those with most at stake come first. */
function rivalsIn(failures: PromptResult[]): HealthReport["rivals"]["items"] {
  const thefts = failures.flatMap(({ name: from, prompt, ahead }) => ahead.map((one) => ({ ...one, from, prompt })));
  return [...Map.groupBy(thefts, ({ name, from }) => [name, from].sort().join(" "))]
    .map(([pair, taken]) => ({ names: pair.split(" "), taken }))
    .sort((a, b) => b.taken.length - a.taken.length);
}

/** A skill that is offered in full, though after another, is among the rivals only. */
function failingIn(failures: PromptResult[]): HealthReport["failing"]["items"] {
  const missed = failures.filter(({ offer }) => offer !== "full");
  return [...Map.groupBy(missed, ({ name }) => name)]
    .map(([name, prompts]) => ({ name, prompts }))
    .sort((a, b) => b.prompts.length - a.prompts.length);
}

const today = () => Math.floor(Date.now() / DAY_MS);

const examplesIn = (skills: Surveyed[]): number => skills.reduce((sum, { examples }) => sum + examples, 0);

/** What needs a lead's attention, among the records that one principal sees. */
export class Health {
  readonly #db: Database;
  readonly #store: Tables & { checks: Checks };
  readonly #kept: KeptWork;

  constructor(db: Database, store: Tables & { checks: Checks }, kept: KeptWork) {
    this.#db = db;
    this.#store = store;
    this.#kept = kept;
  }

  /** Kept until the catalog changes, and at most for the day, since a release may judge otherwise. The catalog's id differs between those who see different records. */
  async #findings(owner?: string) {
    const { catalog, era, revision } = this.#store.records.head();
    const kept = <T>(key: string, work: (stored: Stored) => Promise<T>) =>
      this.#kept.get(`${era} ${revision} ${today()}`, `${catalog} ${key}`, work);
    const survey = await kept("survey", (stored) => surveyCatalog(this.#db, stored));
    const tried = skillsToTry(survey, owner);
    const key = sha256(String(tried.map(({ name }) => name).sort()));
    const failures = await kept(key, (stored) => failuresOf(this.#store.checks, tried, stored));
    return { ...survey, tried, failures };
  }

  async report({ owner, days, limit, offset }: HealthQuery): Promise<HealthReport> {
    if (owner) this.#store.teams.assertKnown(owner);
    const { records, copies, tried, failures } = await this.#findings(owner);
    const counts = await this.#store.usage.byRecord(days, pause);

    const isOwn = (record: Surveyed) => !owner || record.owner === owner;
    const own = records.filter(isOwn);
    const ownNames = owner ? new Set(own.map(({ name }) => name)) : undefined;
    const concerns = (name: string) => ownNames?.has(name) ?? true;
    const pageOf = <T>(all: T[]) => ({ count: all.length, items: all.slice(offset, offset + limit) });

    function useOf({ name, owner }: Surveyed) {
      const use = { name, owner: owner ?? undefined, offered: 0, used: 0 };
      for (const { offered, loaded, named } of counts.get(name) ?? []) {
        use.offered += offered;
        use.used += loaded + named;
      }
      return use;
    }
    const established = own.filter(({ since }) => since <= today() - days);
    // Only the live version counts, so that a new description starts afresh.
    const seldomRead = established
      .flatMap(({ name, version }) => counts.get(name)?.find((one) => one.version === version) ?? [])
      .filter(({ offered, loaded }) => offered >= SELDOM_READ.offers && loaded < SELDOM_READ.share * offered)
      .sort((a, b) => b.offered - a.offered);
    const listed = new Set(seldomRead.map(({ name }) => name));
    const dead = (counts.size > 0 ? established : [])
      .map(useOf)
      .filter(({ name, used }) => used === 0 && !listed.has(name))
      .sort((a, b) => b.offered - a.offered);
    const groups = copies.filter((group) => group.some(isOwn)).sort((a, b) => b.length - a.length);
    const describeGroup = (group: Surveyed[]) => ({
      size: group.length,
      records: group
        .map(useOf)
        .sort((a, b) => b.used - a.used || compareText(a.name, b.name))
        .slice(0, COPIES_LISTED),
    });

    return {
      records: own.length,
      days,
      hasUsage: counts.size > 0,
      prompts: { listed: examplesIn(own), tried: examplesIn(tried.filter(isOwn)) },
      copies: { count: groups.length, items: pageOf(groups).items.map(describeGroup) },
      rivals: pageOf(rivalsIn(failures).filter(({ names }) => names.some(concerns))),
      failing: pageOf(failingIn(failures).filter(({ name }) => concerns(name))),
      seldomRead: pageOf(seldomRead.map(({ name, offered, loaded }) => ({ name, offered, loaded }))),
      dead: pageOf(dead),
    };
  }
}
