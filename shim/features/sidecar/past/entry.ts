import * as z from "zod";
import { ENTRY_FORMAT } from "../../../conversation/entry-format.ts";
import { SOURCE_ID } from "../store/source.ts";

const PutAway = z.object({
  key: z.string(),
  /** Missing for a result that the same call gives again. */
  source: z.string().regex(SOURCE_ID).optional(),
  /** What is sent in its place, if it was aged out. Stored whole, so that no later release changes the prefix. */
  pointer: z.string().optional(),
});
/** An output that has left the model's context. The session notes these in an entry of their own, and keeps the output. */
export type PutAway = z.infer<typeof PutAway>;

const Entry = z.object({ format: z.literal(ENTRY_FORMAT), putAway: z.array(PutAway) });

export const putAwayIn = (entries: unknown[]): PutAway[] =>
  entries.flatMap((entry) => ("putAway" in Object(entry) && Entry.safeParse(entry).data?.putAway) || []);
