import * as z from "zod";
import type { ViewChoices } from "../../catalog/views.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import type { Host } from "./host/host.ts";
import type { Session } from "./host/session.ts";

const ENTRY_TYPE = "sluice-view";
const Entry = z.object({ format: z.literal(ENTRY_FORMAT), source: z.string(), view: z.string().nullable() });

/** The Views that the active branch has chosen. */
export function viewChoicesOf(session: Session): ViewChoices {
  const choices = new Map<string, string>();
  for (const { source, view } of session.remembered(ENTRY_TYPE).flatMap((entry) => Entry.safeParse(entry).data ?? [])) {
    if (view === null) choices.delete(source);
    else choices.set(source, view);
  }
  return choices;
}

/** Null goes back to the default. */
export const chooseView = (host: Host, source: string, view: string | null): void =>
  host.remember(ENTRY_TYPE, { format: ENTRY_FORMAT, source, view });
