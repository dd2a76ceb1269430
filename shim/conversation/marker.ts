import * as z from "zod";
import { type CatalogRecord, toRecord } from "../catalog/record.ts";
import { cachedPathOf } from "../catalog/snapshot-cache.ts";
import { UNCOMPILED } from "../lib/files.ts";
import { ENTRY_FORMAT } from "./entry-format.ts";

const Chosen = z.object({
  name: z.string(),
  source: z.string(),
  version: z.int().optional(),
  trial: z.boolean().optional(),
  /** Its entry file within the snapshot cache, unless it is the user's own. */
  cached: z.string().optional(),
  why: z.string(),
});
const Choice = Chosen.extend({
  /** The skills that came along with it. */
  siblings: z.array(Chosen).optional(),
});
export type Choice = z.infer<typeof Choice>;

/** What Sluice chose for one prompt. It is stored in the session with the text, and never sent to the model. */
export const Marker = z.object({
  format: z.literal(ENTRY_FORMAT),
  loaded: z.array(Choice),
  advertised: z.array(Choice),
  /** Offered by name only. */
  named: z.array(Choice).optional(),
  /** The skills that the model opened by itself. */
  read: z.array(Choice).optional(),
});
export type Marker = z.infer<typeof Marker>;

export interface History {
  /** By name, with the latest choice last. */
  loaded: Map<string, Choice>;
  advertised: Map<string, Choice>;
  named: Map<string, Choice>;
  /** The names in the latest round of full offers. */
  lastAdvertised: Set<string>;
  read: Choice[];
}

/** A host gives the same objects at every event of a session. */
const parsed = new WeakMap<object, Marker | undefined>();

function parseMarker(stored: unknown): Marker | undefined {
  if (typeof stored !== "object" || !stored) return undefined;
  if (!parsed.has(stored)) parsed.set(stored, Marker.safeParse(stored, UNCOMPILED).data);
  return parsed.get(stored);
}

export function historyOf(stored: unknown[]): History {
  const markers = stored.flatMap((marker) => parseMarker(marker) ?? []);
  const byName = (choices: Choice[]) => {
    const latest = new Map<string, Choice>();
    for (const choice of choices) {
      latest.delete(choice.name);
      latest.set(choice.name, choice);
    }
    return latest;
  };
  return {
    loaded: byName(markers.flatMap(({ loaded }) => loaded)),
    advertised: byName(markers.flatMap(({ advertised }) => advertised)),
    named: byName(markers.flatMap(({ named = [] }) => named)),
    lastAdvertised: new Set(markers.findLast((one) => one.advertised.length > 0)?.advertised.map(({ name }) => name)),
    read: markers.flatMap(({ read = [] }) => read),
  };
}

const chosen = (record: CatalogRecord, why: string): Choice => ({
  name: record.name,
  source: record.source.id,
  version: record.version,
  ...(record.trial && { trial: true }),
  cached: record.source.isLocal ? undefined : cachedPathOf(record),
  why,
});

export function choiceOf(record: CatalogRecord, why: string): Choice {
  const { source, layout } = record;
  const rows = layout?.siblings.flatMap(({ name }) => source.get(name) ?? []) ?? [];
  const siblings = rows.map((row) => chosen(toRecord({ source, row }), ""));
  return { ...chosen(record, why), ...(siblings.length > 0 && { siblings }) };
}

export const markerOf = (choices: Partial<Marker>): Marker => ({
  format: ENTRY_FORMAT,
  loaded: [],
  advertised: [],
  ...choices,
});
