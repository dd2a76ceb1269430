import { randomBytes, randomInt } from "node:crypto";
import {
  CONFIRM_SECONDS,
  type Collected,
  type CollectRequest,
  type MachineRequest,
  type MachineTicket,
} from "../../shared/api/sign-in.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import { markedLine } from "../../shared/marks.ts";
import { required } from "../sign-in/provider.ts";
import type { Database } from "./database.ts";
import type { Admission, SignIns } from "./sign-ins.ts";
import { newToken } from "./tokens.ts";

/** Anyone can ask, so these bound the rows that are stored. */
const MOST = { inAll: 200, perAddress: 30 };
/** RFC 8628, section 6.1: no vowels, so no words. */
const LETTERS = "BCDFGHJKLMNPQRSTVWXZ";

const spelled = (typed: string): string =>
  typed
    .toUpperCase()
    .replace(/[^A-Z]/g, "")
    .replace(/^.{4}/, "$&-");

export interface Waiting {
  code: string;
  machine: string;
  port: number | null;
  address: string;
  askedAt: number;
}

const oldest = (): number => Date.now() - CONFIRM_SECONDS * 1000;

/** Machines that have run `sluice login`, and wait for a person to confirm that in a browser. */
export class MachineRequests {
  readonly #db: Database;
  readonly #signIns: SignIns;

  constructor(db: Database, signIns: SignIns) {
    this.#db = db;
    this.#signIns = signIns;
  }

  /** A few addresses must not keep everyone out, so the one with most waiting loses its oldest, if it has more than `own`. */
  #makeRoom(own: number): boolean {
    const drop = `DELETE FROM machine_requests WHERE code = (
      SELECT code FROM (SELECT code, min(asked_at), count(*) AS waiting FROM machine_requests WHERE account IS NULL GROUP BY address)
      WHERE waiting > ? ORDER BY waiting DESC LIMIT 1) RETURNING 1`;
    return this.#db.first(drop, own) !== undefined;
  }

  open({ machine, port }: MachineRequest, address: string): MachineTicket {
    required(this.#signIns.provider);
    this.#db.all("DELETE FROM machine_requests WHERE asked_at <= ?", oldest());
    const count = "SELECT count(*) AS inAll, total(address = ?) AS perAddress FROM machine_requests";
    const { inAll, perAddress } = this.#db.first<typeof MOST>(count, address)!;
    if (perAddress >= MOST.perAddress || (inAll >= MOST.inAll && !this.#makeRoom(perAddress + 1)))
      throw new SluiceError("rate_limited", "Too many sign-ins are waiting to be confirmed. Try again in ten minutes.");
    const code = spelled(Array.from({ length: 8 }, () => LETTERS[randomInt(LETTERS.length)]).join(""));
    const secret = randomBytes(32).toString("hex");
    this.#db.all(
      "INSERT INTO machine_requests (code, hash, machine, port, address, asked_at) VALUES (?, ?, ?, ?, ?, ?)",
      ...[code, sha256(secret), markedLine(machine), port ?? null, address, Date.now()],
    );
    return { code, secret };
  }

  /** The one with this code, however it was typed, if nobody has answered it. */
  waiting(code: string): Waiting {
    const request = this.#db.first<Waiting>(
      `SELECT code, machine, port, address, asked_at AS askedAt FROM machine_requests
       WHERE code = ? AND asked_at > ? AND account IS NULL AND refusal IS NULL`,
      spelled(code),
      oldest(),
    );
    if (request) return request;
    throw new SluiceError("not_found", "No machine is waiting with that code. Check it, or run `sluice login` again.");
  }

  /** For a machine that opened the browser itself, it gives the address to which that must take the proof. */
  approve(typed: string, { account, sealed }: Admission): string | undefined {
    const { code, port } = this.waiting(typed);
    const proof = port ? randomBytes(32).toString("hex") : undefined;
    const update = "UPDATE machine_requests SET account = ?, refresh_token = ?, proof = ? WHERE code = ?";
    this.#db.all(update, account, sealed, proof ? sha256(proof) : null, code);
    return proof && `http://127.0.0.1:${port}/?proof=${proof}`;
  }

  refuse(code: string, reason: string): void {
    const update = "UPDATE machine_requests SET refusal = ? WHERE code = ? AND account IS NULL AND refusal IS NULL";
    this.#db.all(update, reason, spelled(code));
  }

  /** Gives the machine its token, once. */
  collect({ code, secret, proof = "" }: CollectRequest): Collected {
    const request = this.#db.first<Admission & { machine: string; proof: string | null; refusal: string | null }>(
      `SELECT machine, account, refresh_token AS sealed, proof, refusal FROM machine_requests
       WHERE code = ? AND hash = ? AND asked_at > ?`,
      ...[code, sha256(secret), oldest()],
    );
    if (!request)
      throw new SluiceError("unauthorized", "Nobody confirmed the sign-in in time. Run `sluice login` again.");
    if (request.refusal) throw new SluiceError("forbidden", request.refusal);
    if (!request.account || (request.proof && request.proof !== sha256(proof))) return {};
    this.#db.all("DELETE FROM machine_requests WHERE code = ?", code);
    const token = newToken();
    this.#signIns.open(token, request, request.machine);
    return { token };
  }
}
