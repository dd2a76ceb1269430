import type { Account, Belongings, Handover, Offboarded, OffboardRequest } from "../../shared/api/accounts.ts";
import type { Principal, TokenInfo } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { plural } from "../../shared/text.ts";
import { can } from "../access/can.ts";
import type { Core } from "./core.ts";

const NOTHING: Handover = { tokens: [], links: [], submissions: [] };

const everythingOf = ({ madeTokens, links, submissions }: Belongings): Handover => ({
  tokens: madeTokens.map(({ name }) => name),
  links: links.map(({ id }) => id),
  submissions: submissions.map(({ id }) => id),
});

/** Ends someone's access, and ends or hands over all that they leave behind. */
export class Offboarding {
  readonly #core: Core;
  readonly #admin: Principal;

  constructor(core: Core, admin: Principal) {
    this.#core = core;
    this.#admin = admin;
  }

  /** Whoever makes a token sees its secret, and so could have made more with it. Another person answers for their own. */
  #makers(account: string): { makers: string[]; tokens: TokenInfo[] } {
    const makers = new Set([account]);
    for (;;) {
      const tokens = this.#core.tokens.madeBy([...makers]).filter((token) => token.account !== account);
      const jobs = tokens.filter((token) => token.kind === "job" && !makers.has(token.account!));
      if (jobs.length === 0) return { makers: [...makers], tokens };
      for (const job of jobs) makers.add(job.account!);
    }
  }

  /** `key` is a name or an id. An account that is closed can still have left things behind. */
  belongingsOf(key: string): Belongings {
    const { accounts, sessions, tokens, shares, reviews, teams } = this.#core;
    const account = accounts.getEvenIfClosed(key);
    const made = this.#makers(account.id);
    const hasOtherMaintainer = (team: string) =>
      teams.get(team, this.#admin).members.some(({ id, isMaintainer }) => isMaintainer && id !== account.id);
    return {
      account,
      sessions: sessions.of(account.id),
      tokens: tokens.heldBy(account.id),
      madeTokens: made.tokens,
      links: shares.madeBy(made.makers),
      submissions: reviews.waitingOf(account.id),
      leaderless: account.maintains.filter((team) => !hasOtherMaintainer(team)),
    };
  }

  #heir(key: string, { account, madeTokens }: Belongings, handover: Handover): Account {
    const heir = this.#core.accounts.get(key);
    if (heir.id === account.id || heir.kind !== "person")
      throw new SluiceError("invalid_request", "Only another person can take over. Name one.");
    const ending = madeTokens.filter(({ name }) => !handover.tokens.includes(name));
    if (ending.some((token) => token.account === heir.id))
      throw new SluiceError("invalid_request", `A token of ${heir.name} would end. Hand that over too.`);
    const { reviews, ownerships } = this.#core;
    const reader = { ...heir, role: heir.role ?? "reader" };
    const hidden = handover.submissions
      .map((id) => reviews.get(id))
      .find((one) => ![one, ownerships.of(one.name)].every((ownership) => can(reader, "read", ownership)));
    if (hidden) {
      const fault = `Review ${hidden.id} is private to a team that ${heir.name} is not in.`;
      throw new SluiceError("invalid_request", `${fault} End it, or name someone else.`);
    }
    return heir;
  }

  #handOver({ tokens, links, submissions }: Handover, heir: Account): void {
    const set = (table: string, column: string, key: string, keys: unknown[]) =>
      this.#core.db.all(
        `UPDATE ${table} SET ${column} = ? WHERE ${key} IN (SELECT value FROM json_each(?))`,
        heir.id,
        JSON.stringify(keys),
      );
    set("tokens", "maker", "iif(revoked_at IS NULL, name, NULL)", tokens);
    set("shares", "maker", "id", links);
    set("reviews", "author", "id", submissions);
  }

  offboard(key: string, { to, handOver }: OffboardRequest): Offboarded {
    const { db, accounts, tokens, shares, reviews, audit } = this.#core;
    const actor = this.#admin.name;
    const belongings = this.belongingsOf(key);
    const { account } = belongings;
    if (account.id === this.#admin.id)
      throw new SluiceError("invalid_request", "You cannot offboard yourself. Ask another admin.");
    const all = everythingOf(belongings);
    const kept = handOver ?? (to ? all : NOTHING);
    const split = <T>(every: T[], chosen: T[]): T[] => {
      const stranger = chosen.find((one) => !every.includes(one));
      if (stranger === undefined) return every.filter((one) => !chosen.includes(one));
      throw new SluiceError("conflict", `${account.name} leaves no "${stranger}" behind. Look again at what they do.`);
    };
    const ended: Handover = {
      tokens: split(all.tokens, kept.tokens),
      links: split(all.links, kept.links),
      submissions: split(all.submissions, kept.submissions),
    };
    const own = tokens.heldBy(this.#admin.id).map(({ name }) => name);
    if (own.length > 0 && own.every((name) => ended.tokens.includes(name))) {
      const fault = `${account.name} made your token ${own[0]}, so it would end too.`;
      throw new SluiceError("invalid_request", `${fault} Hand it over, or first make yourself another.`);
    }
    const count = Object.values(kept).flat().length;
    if (count > 0 && !to) throw new SluiceError("invalid_request", "Say who takes over.");
    const heir = to ? this.#heir(to, belongings, kept) : undefined;

    db.transaction(() => {
      audit.note(actor, "offboard", account.name, heir && `${plural(count, "thing")} handed over to ${heir.name}`);
      if (heir) this.#handOver(kept, heir);
      for (const id of ended.submissions) reviews.withdraw(id, actor);
      for (const id of ended.links) shares.revoke(id, actor);
      for (const name of [...belongings.tokens.map(({ name }) => name), ...ended.tokens]) tokens.revoke(name, actor);
      this.#core.trials.dropTester(account.id, actor);
      accounts.close(account.id);
    });
    return { ...belongings, to: heir?.name, handedOver: kept };
  }
}
