import * as z from "zod";
import { ENTRY_FORMAT } from "../../../conversation/entry-format.ts";

export const LEDGER_TYPE = "sluice-tools";

/** One change to a branch's tools, as the session stores it. */
const Entry = z.object({
  format: z.literal(ENTRY_FORMAT),
  /** Tools or groups that are enabled from here on. */
  added: z.array(z.object({ name: z.string(), why: z.string() })).optional(),
  /** Tools that we took out of the request, and so may put back. Others are inactive by the user's wish. */
  withheld: z.array(z.string()).optional(),
  /** With the cadence `initial`, what has been scored once, and so is not scored again. */
  scored: z.array(z.string()).optional(),
  /** Filtering was turned off. */
  isReleased: z.boolean().optional(),
});
export type Change = Omit<z.infer<typeof Entry>, "format">;

export interface Ledger {
  /** Why each was added, in order. */
  added: Map<string, string>;
  withheld: Set<string>;
  scored: Set<string>;
  /** Whether the branch's last prompt was filtered. */
  isInForce: boolean;
}

export function ledgerOf(stored: unknown[]): Ledger {
  const entries = stored.flatMap((entry) => Entry.safeParse(entry).data ?? []);
  const inForce = entries.slice(entries.findLastIndex(({ isReleased }) => isReleased) + 1);
  return {
    added: new Map(entries.flatMap(({ added = [] }) => added.map(({ name, why }) => [name, why] as const))),
    withheld: new Set(inForce.flatMap(({ withheld = [] }) => withheld)),
    scored: new Set(entries.flatMap(({ scored = [] }) => scored)),
    isInForce: inForce.length > 0,
  };
}
