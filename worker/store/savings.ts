import { SAVINGS_FIELDS, type Savings, type SavingsReport, savedBy, sumSavings } from "../../shared/api/savings.ts";
import type { Database } from "./database.ts";

const columnOf = (field: string): string => field.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`);
const COLUMNS = SAVINGS_FIELDS.map(columnOf);

/** The whole team has one row for each day. */
export function addSavings(db: Database, day: string, savings: Savings): void {
  db.all(
    `INSERT INTO savings (day, ${COLUMNS}) VALUES (?, ${COLUMNS.map(() => "?")})
     ON CONFLICT DO UPDATE SET ${COLUMNS.map((column) => `${column} = ${column} + excluded.${column}`)}`,
    day,
    ...SAVINGS_FIELDS.map((field) => savings[field]),
  );
}

export function savingsOn(db: Database, period: string[]): SavingsReport {
  const rows = db.all<SavingsReport["days"][number]>(
    `SELECT day, ${SAVINGS_FIELDS.map((field) => `${columnOf(field)} AS ${field}`)} FROM savings WHERE day >= ?`,
    period[0],
  );
  const byDay = Map.groupBy(rows, ({ day }) => day);
  const days = period.map((day) => ({ day, ...sumSavings(byDay.get(day) ?? []) }));
  const total = sumSavings(days);
  return { days, total, saved: savedBy(total) };
}
