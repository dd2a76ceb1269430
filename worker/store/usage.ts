import type { SavingsReport } from "../../shared/api/savings.ts";
import {
  USAGE_DAYS_KEPT,
  USES,
  type UsageBatch,
  type UsageCount,
  type UsageQuery,
  type UsageReport,
  type Use,
} from "../../shared/api/usage.ts";
import { DAY_MS } from "../../shared/limits.ts";
import { mapInSlices, type Pause } from "../../shared/pauses.ts";
import type { Database } from "./database.ts";
import { addSavings, savingsOn } from "./savings.ts";

/** How long a batch can be sent again and still count once. */
const BATCH_DAYS = 7;
const SUMS = "sum(offered) AS offered, sum(loaded) AS loaded, sum(named) AS named";
/** A list of days, and not a range, lets one record's rows be found by the key. */
const IN_PERIOD = "day IN (SELECT value FROM json_each(?1))";

const daysAgo = (days: number): string => new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);
const lastDays = (count: number): string[] => Array.from({ length: count }, (_, at) => daysAgo(count - 1 - at));

/** Counts by day and version. Nothing here says who used a record, or for what. */
export class Usage {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A version that was never published is passed over. */
  count(counts: UsageCount[]): void {
    this.#db.all(
      `INSERT INTO usage
       SELECT ?, name, version, value ->> 'offered', value ->> 'loaded', value ->> 'named'
       FROM json_each(?) CROSS JOIN versions WHERE name = value ->> 'name' AND version = value ->> 'version'
       ON CONFLICT DO UPDATE
       SET offered = offered + excluded.offered, loaded = loaded + excluded.loaded, named = named + excluded.named`,
      daysAgo(0),
      JSON.stringify(counts),
    );
  }

  add({ id, counts, savings }: UsageBatch): void {
    const seen = `SELECT 1 FROM usage_batches WHERE ${IN_PERIOD} AND id = ?2`;
    if (this.#db.first(seen, JSON.stringify(lastDays(BATCH_DAYS)), id)) return;
    this.#db.transaction(() => {
      this.#db.all("INSERT INTO usage_batches VALUES (?, ?)", daysAgo(0), id);
      this.#db.all("DELETE FROM usage_batches WHERE day <= ?", daysAgo(BATCH_DAYS));
      this.#db.all("DELETE FROM usage WHERE day <= ?", daysAgo(USAGE_DAYS_KEPT));
      this.#db.all("DELETE FROM savings WHERE day <= ?", daysAgo(USAGE_DAYS_KEPT));
      this.count(counts);
      if (savings) addSavings(this.#db, daysAgo(0), savings);
    });
  }

  savings(days: number): SavingsReport {
    return savingsOn(this.#db, lastDays(days));
  }

  /** One version's counts, from a day until now. */
  since(day: string, name: string, version: number): Record<Use, number> {
    const period = lastDays(USAGE_DAYS_KEPT).filter((one) => one >= day);
    const totals = USES.map((use) => `total(${use}) AS ${use}`);
    const query = `SELECT ${totals} FROM usage WHERE ${IN_PERIOD} AND name = ?2 AND version = ?3`;
    return this.#db.first(query, JSON.stringify(period), name, version)!;
  }

  /** By name, each version's counts. They are read a day at a time. */
  async byRecord(days: number, pause: Pause): Promise<Map<string, UsageCount[]>> {
    const totals = new Map<string, UsageCount>();
    await mapInSlices(lastDays(days), 1, pause, (day) => {
      for (const row of this.#db.all<UsageCount>(`SELECT name, version, ${USES} FROM usage WHERE day = ?`, day)) {
        const total = totals.get(`${row.name} ${row.version}`);
        if (total) for (const use of USES) total[use] += row[use];
        else totals.set(`${row.name} ${row.version}`, row);
      }
    });
    return Map.groupBy(totals.values(), ({ name }) => name);
  }

  report({ days, name, limit }: UsageQuery): UsageReport {
    const period = lastDays(days);
    const values = [JSON.stringify(period), ...(name ? [name] : [])];
    const rows = `FROM usage WHERE ${IN_PERIOD} ${name ? "AND name = ?2" : ""}`;
    const daily = this.#db.all<UsageReport["days"][number]>(`SELECT day, ${SUMS} ${rows} GROUP BY day`, ...values);
    const versions = this.#db.all<UsageCount>(
      `SELECT name, version, ${SUMS} ${rows} GROUP BY name, version
       HAVING name NOT IN (SELECT name FROM main.trials) OR EXISTS (SELECT 1 FROM records WHERE name = usage.name)
       ORDER BY sum(loaded + named) DESC, sum(offered) DESC, name, version DESC LIMIT ?`,
      ...values,
      limit,
    );
    const skills = this.#db.all<Omit<UsageCount, "version"> & { versions: string }>(
      `SELECT name, ${SUMS}, json_group_array(json_object(
         'name', name, 'version', version, 'offered', offered, 'loaded', loaded, 'named', named)) AS versions
       FROM (SELECT name, version, ${SUMS} ${rows} GROUP BY name, version) GROUP BY name
       ORDER BY sum(loaded + named) DESC, sum(offered) DESC, name LIMIT ?`,
      ...values,
      limit,
    );
    const unused = this.#db.all<{ name: string; offered: number; count: number }>(
      `SELECT name, coalesce(offered, 0) AS offered, count(*) OVER () AS count
       FROM records LEFT JOIN (SELECT name, ${SUMS} ${rows} GROUP BY name) USING (name)
       WHERE snapshot IS NOT NULL AND coalesce(loaded + named, 0) = 0 ${name ? "AND name = ?2" : ""}
       ORDER BY 2 DESC, name LIMIT ?`,
      ...values,
      limit,
    );
    return {
      days: period.map((day) => daily.find((row) => row.day === day) ?? { day, offered: 0, loaded: 0, named: 0 }),
      versions,
      skills: skills.map((skill) => ({
        ...skill,
        versions: (JSON.parse(skill.versions) as UsageCount[]).sort((a, b) => b.version - a.version),
      })),
      unused: { count: unused[0]?.count ?? 0, records: unused.map(({ name, offered }) => ({ name, offered })) },
    };
  }
}
