// The decision log: a line for each record that was loaded, passed over or refused.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { LoadFailure } from "../../../shared/activation/requests.ts";
import { messageOf } from "../../../shared/errors.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { showPath } from "../../conversation/paths.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Opened } from "./prepare.ts";

const LOG_FORMAT = 1;

/** A local record's id holds a path, which the log must not. */
const withoutId = (query: string): string => query.replace(/@[^@]*%[^@]*/, "");

export interface Outcomes {
  loaded?: Opened[];
  reused?: Opened[];
  failures: LoadFailure<CatalogRecord>[];
}

/** No prompt text is logged but the tokens that named something. Gives the problem, if the log cannot be written. */
export function logOutcomes({ loaded = [], reused = [], failures }: Outcomes, settings: Settings): string | undefined {
  const file = settings["activation.logFile"];
  if (!file || loaded.length + reused.length + failures.length === 0) return undefined;
  const summarize = ({ kind, name, source, version, location }: CatalogRecord) => ({
    kind,
    name,
    source: source.id,
    version,
    path: settings["activation.logPaths"] ? showPath(location, settings["activation.pathMode"]) : undefined,
  });
  const about = (decision: string, reason: string) => (one: Opened) => ({
    decision,
    reason,
    query: withoutId(one.query),
    ruleIds: one.ruleIds,
    record: summarize(one.record),
  });
  const entries = [
    ...loaded.map(about("inject", "matched")),
    ...reused.map(about("skip", "already-loaded")),
    ...failures.map(({ query, blocks, choices }) => ({
      decision: blocks ? "block" : "skip",
      reason: choices ? "ambiguous" : "unavailable",
      query: withoutId(query),
      candidates: choices?.map(summarize),
    })),
  ];
  const lines = entries.map(
    (entry) => `${JSON.stringify({ format: LOG_FORMAT, timestamp: new Date().toISOString(), ...entry })}\n`,
  );
  try {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, lines.join(""), { mode: 0o600 });
  } catch (error) {
    return `The decision log cannot be written (${messageOf(error)}). Correct \`activation.logFile\`.`;
  }
}
