import { ADMIN_SECRET } from "../access/principals.ts";
import type { Database } from "./database.ts";

/** The account that had a name at a time. */
const holderOf = (name: string, at: string): string =>
  `iif(${name} = '${ADMIN_SECRET.name}', '${ADMIN_SECRET.id}', (SELECT account FROM tokens AS held
    WHERE held.name = ${name} AND held.created_at <= ${at} ORDER BY held.created_at DESC LIMIT 1))`;

/** A token that was renewed is marked as revoked when it expired. */
const LAST_REVOCATION = `SELECT max(revoked_at) FROM tokens AS ended WHERE ended.name = tokens.name
  AND ended.revoked_at IS NOT ended.expires_at AND ended.created_at < tokens.created_at`;

/**
 * Gives accounts to the rows of a database or a backup from before there were any. A token that was renewed has one
 * holder, and a name that was used again after a revocation has another.
 */
export function giveAccounts(db: Database): void {
  db.all(`
    UPDATE tokens SET account = (
      SELECT substr(hash, 1, 16) FROM tokens AS first
      WHERE first.name = tokens.name AND first.created_at >= min(tokens.created_at, coalesce((${LAST_REVOCATION}), ''))
      ORDER BY first.created_at LIMIT 1)
    WHERE account IS NULL;
    INSERT OR IGNORE INTO accounts (id, name, kind, created_at, closed_at)
      SELECT account, name, 'person', min(created_at), iif(count(revoked_at) = count(*), max(revoked_at), NULL)
      FROM tokens GROUP BY account;
    UPDATE tokens SET maker = (
      SELECT ${holderOf("actor", "at")} FROM audit
      WHERE target = tokens.name AND action = 'create-token' AND at >= tokens.created_at ORDER BY at LIMIT 1)
    WHERE maker IS NULL;
    UPDATE shares SET maker = ${holderOf("created_by", "shares.created_at")} WHERE maker IS NULL;
    UPDATE reviews SET author = ${holderOf("submitted_by", "submitted_at")} WHERE author IS NULL`);
  db.setState("lacksAccounts", 0);
}
