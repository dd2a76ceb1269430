import type { MachineReport } from "../../shared/api/machine-header.ts";
import {
  MACHINE_DAYS_KEPT,
  MACHINES_PER_ACCOUNT,
  type MachineList,
  type MachinesQuery,
  UPTAKES,
  type Uptake,
} from "../../shared/api/machines.ts";
import type { CatalogHead } from "../../shared/api/records.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { DAY_MS } from "../../shared/limits.ts";
import { ADMIN_SECRET } from "../access/principals.ts";
import { spentQuotaOf } from "../cloudflare.ts";
import { type Database, now } from "./database.ts";
import type { Tables } from "./tables.ts";

/** How stale "last seen" may get before a check with no other news is written. */
const HEARTBEAT_MS = 3_600_000;
const AGENTS_PER_MACHINE = 10;
/** The id under which an account's clients that send no header stand as one. */
const UNNAMED = "";

const COLUMNS = "id, os, agents, seen_at AS seenAt, catalog, sent, taken, taken_at AS takenAt";

interface Row {
  id: string;
  os: string;
  agents: string;
  seenAt: string;
  catalog: string;
  sent: number;
  taken: number | null;
  takenAt: string | null;
}

interface Agent {
  name: string;
  release: string;
  seenAt: string;
}

/** The Worker's own catalog id, which only a restore changes, and the revision of the last change of policy. */
interface Policy {
  catalog: string;
  revision: number;
}

const ago = (ms: number): string => new Date(Date.now() - ms).toISOString();
const forgottenBefore = (): string => ago(MACHINE_DAYS_KEPT * DAY_MS);

/** A restore can undo a change and make it again, so nothing that a machine said before one counts. */
function uptakeOf(row: Row, changedAt: string, policy: Policy): Uptake {
  if (row.id === UNNAMED) return "unknown";
  if (row.catalog !== policy.catalog) return "behind";
  if (row.taken === policy.revision || (row.takenAt ?? "") > changedAt) return "taken";
  return row.sent === policy.revision || row.seenAt > changedAt ? "sent" : "behind";
}

/** The machines that check the catalog, and how far each has followed its rollbacks and revocations. */
export class Machines {
  readonly #db: Database;
  readonly #tables: Pick<Tables, "records" | "history">;
  readonly #account: string;

  constructor(db: Database, tables: Pick<Tables, "records" | "history">, principal: Principal) {
    this.#db = db;
    this.#tables = tables;
    this.#account = principal.id;
  }

  #policy(): Policy {
    return { catalog: this.#db.state("catalog")!, revision: this.#db.state("policyRevision") ?? 0 };
  }

  /** Notes a check, which without a report is an older release's. A day with no writes left still answers checks. */
  note(head: CatalogHead, report?: MachineReport): void {
    try {
      this.#note(head, report);
    } catch (error) {
      if (!spentQuotaOf(error)) throw error;
    }
  }

  #note(head: CatalogHead, report?: MachineReport): void {
    const key = [this.#account, report?.id ?? UNNAMED];
    const row = this.#db.first<Row>(`SELECT ${COLUMNS} FROM main.machines WHERE account = ? AND id = ?`, ...key);
    const policy = this.#policy();
    const known = row?.catalog === policy.catalog ? row : undefined;
    const taken = this.#taken(known?.taken ?? null, report?.holds, head, policy);
    const agents: Agent[] = JSON.parse(row?.agents ?? "[]");
    const agent = agents.find(({ name, release }) => name === report?.agent && release === report.release);
    const isSame = !report || (known?.sent === policy.revision && known.taken === taken);
    if (isSame && ((report ? agent : row)?.seenAt ?? "") > ago(HEARTBEAT_MS)) return;

    this.#forgetOld();
    if (report?.isUpgraded) this.#delete(UNNAMED);
    if (!row && !this.#makeRoom()) return;
    const own = report ? [{ name: report.agent, release: report.release, seenAt: now() }] : [];
    const others = agents.filter(({ name, seenAt }) => name !== report?.agent && seenAt > forgottenBefore());
    const takenAt = taken === null ? null : taken === known?.taken ? known.takenAt : now();
    this.#db.all(
      "INSERT OR REPLACE INTO main.machines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...key,
      report?.os ?? "",
      JSON.stringify([...own, ...others].slice(0, AGENTS_PER_MACHINE)),
      ...[now(), policy.catalog, policy.revision, taken, takenAt],
    );
  }

  /** The last policy that a machine is known to have stored. Its cache may have been deleted or put back since. */
  #taken(earlier: number | null, holds: MachineReport["holds"], head: CatalogHead, policy: Policy): number | null {
    if (!holds) return null;
    if (holds.revision >= policy.revision && this.#tables.records.hasServed(holds, head)) return policy.revision;
    return earlier !== null && earlier < policy.revision && earlier <= holds.revision ? earlier : null;
  }

  #delete(id: string): void {
    this.#db.all("DELETE FROM main.machines WHERE account = ? AND id = ?", this.#account, id);
  }

  /** Once a day, since it reads the whole table. */
  #forgetOld(): void {
    const today = now().slice(0, 10);
    if (this.#db.state("machinesSweptOn") === today) return;
    this.#db.all("DELETE FROM main.machines WHERE seen_at <= ?", forgottenBefore());
    this.#db.setState("machinesSweptOn", today);
  }

  /** Only a machine that has been idle for a day gives way, so that a token which many share does not churn rows. */
  #makeRoom(): boolean {
    const oldest = this.#db.first<{ count: number; id: string; seenAt: string }>(
      "SELECT count(*) AS count, id, min(seen_at) AS seenAt FROM main.machines WHERE account = ?",
      this.#account,
    )!;
    if (oldest.count < MACHINES_PER_ACCOUNT) return true;
    if (oldest.seenAt > ago(DAY_MS)) return false;
    this.#delete(oldest.id);
    return true;
  }

  /** The last rollback or revocation that still stands. An erasure revokes too, and both hold for content under any name. */
  #change({ name, version }: MachinesQuery): MachineList["change"] {
    if (name) this.#tables.history.assertKnown(name);
    const change = this.#db.first<MachineList["change"]>(
      `WITH withdrawn AS (
         SELECT name, version, snapshot, revoked_at AS at FROM revocations
         UNION ALL SELECT name, version, snapshot, erased_at FROM erasures)
       SELECT * FROM (
         SELECT 'rollback' AS action, name, version, published_at AS at FROM versions WHERE restores IS NOT NULL
         UNION ALL SELECT 'revocation', name, version, min(at) FROM (
           SELECT name, version, at FROM withdrawn WHERE version > 0
           UNION ALL SELECT v.name, v.version, at FROM withdrawn CROSS JOIN versions AS v USING (snapshot)
         ) GROUP BY name, version)
       WHERE coalesce(name = ?, 1) AND coalesce(version = ?, 1) ORDER BY at DESC, version DESC LIMIT 1`,
      name ?? null,
      (name && version) ?? null,
    );
    if (change || !name) return change;
    const subject = version ? `Version ${version} of "${name}" is` : `"${name}" has a history with`;
    throw new SluiceError(
      "invalid_request",
      `${subject} no rollback or revocation. Its history in the console shows those.`,
    );
  }

  list(query: MachinesQuery): MachineList {
    const [change, policy] = [this.#change(query), this.#policy()];
    const rows = this.#db.all<Row & { account: string }>(
      `SELECT ${COLUMNS}, holder AS account FROM machines JOIN (
         SELECT id AS account, name AS holder FROM accounts WHERE closed_at IS NULL UNION ALL SELECT ?, ?
       ) USING (account) WHERE seen_at > ? ORDER BY holder COLLATE NOCASE, seen_at DESC`,
      ADMIN_SECRET.id,
      ADMIN_SECRET.name,
      forgottenBefore(),
    );
    const machines = rows.map((row) => ({
      account: row.account,
      id: row.id || null,
      os: row.os,
      agents: (JSON.parse(row.agents) as Agent[]).map(({ name, release }) => ({ name, release })),
      seenAt: row.seenAt,
      uptake: change && uptakeOf(row, change.at, policy),
    }));
    const byAccount = Map.groupBy(rows, ({ account }) => account);
    return {
      change,
      machines: machines.sort((a, b) => UPTAKES.indexOf(a.uptake ?? "taken") - UPTAKES.indexOf(b.uptake ?? "taken")),
      crowded: [...byAccount].flatMap(([account, own]) => (own.length >= MACHINES_PER_ACCOUNT ? account : [])),
    };
  }
}
