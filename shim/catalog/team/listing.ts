// What one login has been told of the team's catalog.
import * as z from "zod";
import { wordsOf } from "../../../shared/activation/lookup.ts";
import { CatalogHead, Policy, TeamRecord } from "../../../shared/api/records.ts";
import { attempt } from "../../lib/leftovers.ts";
import { Listing } from "../listing.ts";
import type { RareField } from "../source.ts";
import { teamFoldersIn } from "./folders.ts";

const Cursor = CatalogHead.extend({
  ...Policy.shape,
  /** The catalog's tag when it was last fetched whole. */
  base: z.string().optional(),
  /** The removed records whose files were on this machine. A release that knew of no private records wrote none. */
  removed: z.array(z.string()).optional(),
});

export type TeamListing = Listing<TeamRecord, z.infer<typeof Cursor>>;

/** What the rows that have a field are found by. No name can be this. */
export const wordFor = (field: RareField): string => `has ${field}`;

export const listingIn = (folder: string): TeamListing =>
  new Listing({
    folder,
    // Only loose rows are checked, and often there are none.
    row: z.lazy(() => TeamRecord),
    cursor: Cursor,
    keyOf: ({ name }) => name,
    wordsOf: (row: TeamRecord) => (row.rules ? [...wordsOf(row), wordFor("rules")] : wordsOf(row)),
    keepsOutdated: true,
  });

/** Whether the login may see a record. The Worker tells it of a removal, and says nothing of what is hidden from it. */
export const knows = (listing: TeamListing, name: string): boolean =>
  listing.get(name) !== undefined || (listing.cursor?.removed?.includes(name) ?? false);

/** The listings of the machine's other logins, which share its snapshots. */
export function listingsBeside(home: string, folder: string): TeamListing[] {
  const others = teamFoldersIn(home).flatMap((one) => (one === folder ? [] : listingIn(one)));
  for (const listing of others) attempt(() => listing.load());
  return others;
}
