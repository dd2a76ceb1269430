import type { Principal } from "../../shared/api/tokens.ts";
import type { Definitions } from "../store/database.ts";
import { can } from "./can.ts";

export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;
const listOf = (texts: string[]): string => `(${texts.map(literal)})`;

/** Whose private records a principal sees: those of these teams, or if nothing is given, everyone's. */
export const teamsSeenBy = (principal: Principal): string[] | undefined =>
  can(principal, "read", { private: true }) ? undefined : principal.teams;

/** The team whose queue a submission is in: its record's owner, or for a new name, the one that it asks for. */
export const reviewersOf = (review: string): string =>
  `coalesce((SELECT owner FROM main.ownerships WHERE name = ${review}.name),
    iif(${review}.name IN (SELECT name FROM main.records), NULL, ${review}.owner))`;

/** The team that feedback is for: its record's owner as of now, or the one that a request names. */
export const ownersOfFeedback = (feedback: string): string =>
  `coalesce((SELECT owner FROM main.ownerships WHERE name = ${feedback}.name), ${feedback}.team)`;

/**
 * `can`, for whole tables: each as a principal sees it. A query that is run with these cannot tell a private record
 * from one that never was. A table that names records belongs here, unless only admins' routes read it.
 */
export function visibleTables(principal: Principal): Definitions {
  const teams = teamsSeenBy(principal);
  if (!teams) return {};
  const isOpen = (owner: string, isPrivate: string) =>
    `(NOT coalesce(${isPrivate}, 0) OR ${owner} IN ${listOf(teams)})`;
  const sees = (name: string) =>
    `NOT EXISTS (SELECT 1 FROM main.ownerships AS o WHERE o.name = ${name} AND NOT ${isOpen("o.owner", "o.is_private")})`;
  const byName = (table: string) => `SELECT * FROM main.${table} AS t WHERE ${sees("t.name")}`;
  // A private submission's trial is hidden though its name is not, until its content goes live.
  const seesRow = (row: string, key: "snapshot" | "version") =>
    `(${sees(`${row}.name`)} AND NOT EXISTS (SELECT 1 FROM main.trials AS x
       WHERE x.name = ${row}.name AND x.${key} = ${row}.${key} AND NOT ${isOpen("x.owner", "x.is_private")}
       AND NOT EXISTS (SELECT 1 FROM main.versions WHERE name = x.name AND snapshot = x.snapshot)))`;
  const byRow = (table: string, key: "snapshot" | "version" = "snapshot") =>
    `SELECT * FROM main.${table} AS t WHERE ${seesRow("t", key)}`;
  // These hold for content under any name. Where a hidden record's reaches a visible one, it stands as that one's own.
  const byContent = (table: string, columns: string) =>
    `${byRow(table)} UNION ALL SELECT ${columns} FROM main.${table} AS t
     CROSS JOIN main.versions AS v ON v.snapshot = t.snapshot WHERE NOT ${seesRow("t", "snapshot")} AND ${sees("v.name")}`;
  return {
    records: byName("records"),
    versions: byName("versions"),
    dropped_versions: byName("dropped_versions"),
    served: byRow("served"),
    trials: byRow("trials"),
    unpromoted: byRow("unpromoted"),
    ownerships: `SELECT * FROM main.ownerships WHERE ${isOpen("owner", "is_private")}`,
    scopes: byName("scopes"),
    usage: byRow("usage", "version"),
    revocations: byContent("revocations", "v.name, v.version, t.snapshot, '', revoked_at, ''"),
    erasures: byContent("erasures", "t.snapshot, v.name, v.version, '', erased_at, ''"),
    unrevoked: `SELECT * FROM main.unrevoked AS t
      WHERE EXISTS (SELECT 1 FROM main.served AS s WHERE s.snapshot = t.snapshot AND ${seesRow("s", "snapshot")})`,
    feedback: `${byName("feedback")}
      AND (author = ${literal(principal.id)} OR ${ownersOfFeedback("t")} IN ${listOf(principal.maintains)})`,
    machines: `SELECT * FROM main.machines WHERE account IN
      (SELECT ${literal(principal.id)} UNION SELECT account FROM main.members WHERE team IN ${listOf(principal.maintains)})`,
    subscriptions: `SELECT * FROM main.subscriptions WHERE ${isOpen("definition ->> 'owner'", "definition ->> 'private'")}`,
    reviews: `${byName("reviews")} AND ${isOpen("t.owner", "t.is_private")}
      AND (author = ${literal(principal.id)} OR ${reviewersOf("t")} IN ${listOf(principal.maintains)})`,
  };
}
