import type { Principal, Role } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { failureOf, SluiceError } from "../../shared/errors.ts";
import { DAY_MS } from "../../shared/limits.ts";
import type { Bindings } from "../bindings.ts";
import { type Attempt, type Configured, Provider, providerOf, required } from "../sign-in/provider.ts";
import { Seal } from "../sign-in/seal.ts";
import { DEFAULT_MINUTES } from "../sign-in/settings.ts";
import { PRINCIPAL, type PrincipalRow, principalOf } from "./accounts.ts";
import { type Database, now } from "./database.ts";
import type { Identities } from "./identities.ts";
import { SESSION_SECONDS } from "./sessions.ts";
import type { Tables } from "./tables.ts";

const MINUTE_MS = 60_000;
/** A machine's sign-in that can be renewed ends after this long without use. */
const IDLE_MS = 30 * DAY_MS;
const MOST_PER_PERSON = 50;

/** Someone whom the provider has just vouched for. */
export interface Admission {
  account: string;
  /** Their refresh token, encrypted. */
  sealed: string | null;
}

interface Row extends Admission {
  hash: string;
  issuer: string;
  subject: string;
  machine: string | null;
  expiresAt: string;
  confirmedAt: number;
  /** The first and the last of a run of renewals that the provider did not answer. */
  failingSince: number | null;
  failedAt: number | null;
}

const SELECT = `SELECT hash, account, issuer, subject, machine, refresh_token AS sealed, expires_at AS expiresAt,
  confirmed_at AS confirmedAt, failing_since AS failingSince, failed_at AS failedAt
  FROM sign_ins JOIN identities USING (account)`;

const after = (ms: number): string => new Date(Date.now() + ms).toISOString();
const ended = () => new SluiceError("unauthorized", "Your sign-in has ended. Run `sluice login`.");

/**
 * Sign-ins through the provider, of browsers and machines. Each holds one secret that never changes. When it is used
 * and the provider has not been asked lately, the Worker asks it again, so a client has nothing to refresh.
 */
export class SignIns {
  readonly provider: Configured;
  readonly #db: Database;
  readonly #tables: Pick<Tables, "audit"> & { identities: Identities };
  readonly #seal: Seal;
  readonly #renewMs: number;
  readonly #graceMs: number;
  /** A provider that sees one refresh token twice takes it for stolen. */
  readonly #renewals = new Map<string, Promise<void>>();

  constructor(db: Database, tables: Pick<Tables, "audit"> & { identities: Identities }, bindings: Bindings) {
    this.#db = db;
    this.#tables = tables;
    this.#seal = new Seal(bindings.SLUICE_ADMIN_TOKEN ?? "");
    this.provider = providerOf(bindings);
    const settings = this.provider instanceof Provider ? this.provider.settings : undefined;
    this.#renewMs = (settings?.renewMinutes ?? DEFAULT_MINUTES.renew) * MINUTE_MS;
    this.#graceMs = (settings?.graceMinutes ?? DEFAULT_MINUTES.grace) * MINUTE_MS;
  }

  /** Takes the provider's answer to an attempt. */
  async admit(attempt: Attempt, callback: URL): Promise<Admission> {
    const { person, refreshToken } = await required(this.provider).finish(attempt, callback);
    const account = this.#tables.identities.admit(person);
    return { account, sealed: refreshToken ? this.#seal.close(refreshToken, account) : null };
  }

  /** Makes `secret` a credential: of the machine with this name, or else of a browser. */
  open(secret: string, { account, sealed }: Admission, machine?: string): void {
    const person = this.#db.first<{ name: string }>(
      "SELECT name FROM identities JOIN accounts ON id = account WHERE id = ? AND role NOT NULL AND closed_at IS NULL",
      account,
    );
    if (!person) throw ended();
    this.#db.all(
      `DELETE FROM sign_ins WHERE expires_at <= ? OR hash IN
        (SELECT hash FROM sign_ins WHERE account = ? ORDER BY confirmed_at DESC LIMIT -1 OFFSET ${MOST_PER_PERSON - 1})`,
      now(),
      account,
    );
    this.#db.all(
      "INSERT INTO sign_ins (hash, account, machine, refresh_token, expires_at, confirmed_at) VALUES (?, ?, ?, ?, ?, ?)",
      ...[sha256(secret), account, machine ?? null, sealed],
      ...[after(machine && sealed ? IDLE_MS : SESSION_SECONDS * 1000), Date.now()],
    );
    this.#tables.audit.note(person.name, "sign-in", person.name, machine ? `on ${machine}` : "to the console");
  }

  close(secret: string): void {
    this.#end(sha256(secret));
  }

  #end(hash: string): void {
    this.#db.all("DELETE FROM sign_ins WHERE hash = ?", hash);
  }

  #find(hash: string): Row | undefined {
    return this.#db.first<Row>(`${SELECT} WHERE hash = ?`, hash);
  }

  async #renew({ hash, account, subject, machine, sealed, expiresAt, failingSince, failedAt }: Row): Promise<void> {
    const update = (columns: string, ...values: unknown[]) =>
      this.#db.all(`UPDATE sign_ins SET ${columns} WHERE hash = ?`, ...values, hash);
    const refreshToken = this.#seal.open(sealed!, account);
    if (!refreshToken) return this.#end(hash);
    try {
      const keep = (rotated: string) => update("refresh_token = ?", this.#seal.close(rotated, account));
      const person = await required(this.provider).renew(refreshToken, subject, keep);
      // It may have been ended while the provider was answering.
      if (!this.#find(hash)) return;
      this.#tables.identities.admit(person);
      const columns = "confirmed_at = ?, expires_at = ?, failing_since = NULL, failed_at = NULL";
      update(columns, Date.now(), machine ? after(IDLE_MS) : expiresAt);
    } catch (error) {
      if (!(error instanceof SluiceError)) throw error;
      if (error.code === "unauthorized" || error.code === "forbidden") return this.#end(hash);
      console.warn(`A sign-in was not renewed. ${error.message}`);
      const isSameOutage = failedAt !== null && Date.now() - failedAt < DAY_MS;
      update("failing_since = ?, failed_at = ?", isSameOutage ? failingSince : Date.now(), Date.now());
    }
  }

  #isDue({ sealed, confirmedAt, failedAt }: Row): boolean {
    const hasJustFailed = Date.now() - (failedAt ?? 0) < Math.min(MINUTE_MS, this.#renewMs);
    return sealed !== null && Date.now() - confirmedAt >= this.#renewMs && !hasJustFailed;
  }

  /** Throws unless the sign-in still stands. */
  async #uphold(hash: string): Promise<void> {
    let row = this.#find(hash);
    const { provider } = this;
    const isOfOtherProvider =
      !provider || (provider instanceof Provider && provider.settings.issuer.href !== row?.issuer);
    if (!row || row.expiresAt <= now() || isOfOtherProvider) throw ended();
    if (this.#isDue(row)) {
      const renewal = this.#renewals.get(hash) ?? this.#renew(row).finally(() => this.#renewals.delete(hash));
      this.#renewals.set(hash, renewal);
      await renewal;
      row = this.#find(hash);
      if (!row) throw ended();
    }
    if (row.failingSince === null || Date.now() - row.confirmedAt < this.#renewMs + this.#graceMs) return;
    // A machine that was asleep has used up its grace before the outage began. It gets nothing new, and keeps its cache.
    const message = "The identity provider does not answer, so your sign-in cannot be renewed";
    if (Date.now() - row.failingSince < this.#graceMs)
      throw new SluiceError("no_provider", `${message}. Try again later.`);
    throw new SluiceError("unauthorized", `${message}, and has lapsed. Tell an admin, or run \`sluice login\`.`);
  }

  #holderOf(hash: string, of: "machine" | "browser"): Principal | undefined {
    const row = this.#db.first<PrincipalRow & { role: Role }>(
      `SELECT ${PRINCIPAL}, role FROM sign_ins JOIN identities USING (account) JOIN accounts ON accounts.id = sign_ins.account
       WHERE hash = ? AND machine ${of === "machine" ? "NOT NULL" : "IS NULL"} AND role NOT NULL AND closed_at IS NULL`,
      hash,
    );
    return row && principalOf(row, row.role);
  }

  /** Who holds the secret with this SHA-256. Nothing if it is unknown; it throws if the sign-in has lapsed. */
  async identify(hash: string, of: "machine" | "browser"): Promise<Principal | undefined> {
    if (!this.#holderOf(hash, of)) return undefined;
    await this.#uphold(hash);
    return this.#holderOf(hash, of);
  }

  /** Throws unless one of a person's sign-ins still stands. That is how their tokens end when they leave the provider. */
  async vouchFor({ id, name }: Principal): Promise<void> {
    const query = "SELECT hash FROM sign_ins WHERE account = ? AND expires_at > ? ORDER BY confirmed_at DESC";
    for (const { hash } of this.#db.all<{ hash: string }>(query, id, now())) {
      try {
        return await this.#uphold(hash);
      } catch (error) {
        if (failureOf(error).code !== "unauthorized") throw error;
      }
    }
    throw new SluiceError("unauthorized", `This token works only while ${name} is signed in. Run \`sluice login\`.`);
  }
}
