import type { Definitions } from "../store/database.ts";
import type { StandIn } from "../store/trials.ts";
import { literal } from "./visibility.ts";

/**
 * A tester's tables, in which each of their trials is its record's live version. Its id is its review's, negated.
 * SQLite folds a union into a query only if the columns of both halves have the same types, hence the casts.
 */
export function withStandIns(tables: Definitions, standIns: StandIn[]): Definitions {
  if (standIns.length === 0) return tables;
  const { records = "SELECT * FROM main.records", versions = "SELECT * FROM main.versions" } = tables;
  const names = standIns.map(({ name }) => literal(name));
  const keys = standIns.map(({ name, version }) => literal(`${name}@${version}`));
  const isMine = `trial.name IN (${names}) AND trial.name || '@' || trial.version IN (${keys})`;
  return {
    ...tables,
    records: `SELECT * FROM (${records}) WHERE name NOT IN (${names}) UNION ALL
      SELECT CAST(-review AS INTEGER), name, version, snapshot, revision,
        CAST((SELECT upstream FROM main.records WHERE name = trial.name) AS TEXT), CAST(NULL AS INTEGER), CAST(0 AS INTEGER)
      FROM main.trials AS trial WHERE ${isMine}`,
    versions: `${versions} UNION ALL
      SELECT trial.name, version, trial.snapshot, submitted_at, submitted_by, CAST(mirror ->> 'origin' AS TEXT),
        CAST(NULL AS TEXT), CAST(NULL AS INTEGER), CAST(0 AS INTEGER)
      FROM main.trials AS trial CROSS JOIN main.reviews AS r ON r.id = review WHERE ${isMine}`,
  };
}
