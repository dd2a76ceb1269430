import * as z from "zod";
import type { ViewChoices } from "../../catalog/views.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import type { Host } from "./host/host.ts";
import type { Session } from "./host/session.ts";

const ENTRY_TYPE = "sluice-view";
const Entry = z.object({ format: z.literal(ENTRY_FORMAT), source: z.string(), view: z.string().nullable() });

/** The Views that the active branch has chosen. */
export function viewChoicesOf(session: Session): ViewChoices {
  const entries = session.remembered(ENTRY_TYPE).flatMap((entry) => Entry.safeParse(entry).data ?? []);
  const latest = new Map(entries.map(({ source, view }) => [source, view]));
  return new Map([...latest].flatMap(([source, view]) => (view === null ? [] : [[source, view]])));
}

/** Null goes back to the default. */
export const chooseView = (host: Host, source: string, view: string | null): void =>
  host.remember(ENTRY_TYPE, { source, view });
