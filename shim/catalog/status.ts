import { SluiceError } from "../../shared/errors.ts";
import { plural } from "../../shared/text.ts";
import type { Source, SourceStatus } from "./source.ts";

function ago(time: number): string {
  const seconds = Math.max(0, Math.round((Date.now() - time) / 1000));
  if (seconds < 120) return `${seconds} s ago`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min ago`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h ago` : `${Math.round(seconds / 86_400)} days ago`;
}

export function describeSource(source: Source): string {
  const { origin, records, revision, checkedAt, isPartial } = source.status();
  const facts = [
    plural(records, "record"),
    isPartial && "a partial listing",
    revision !== undefined && `revision ${revision}`,
    checkedAt === undefined ? "not synced" : `checked ${ago(checkedAt)}`,
  ];
  return `${source.id}: ${facts.filter(Boolean).join(", ")} (${origin})`;
}

/** A source's failure, and what it means for the user. */
export function describeFailure({ failure, records }: SourceStatus): string | undefined {
  if (!failure) return undefined;
  if (failure.code === "unauthorized") {
    return "The Worker refused your token, so team skills are off. Run `sluice login`, to sign in again or to give a new token.";
  }
  if (failure.code === "storage") {
    return `The skill cache cannot be kept (${failure.message}). SLUICE_HOME moves it to another folder.`;
  }
  return `${failure.message} ${records > 0 ? "Cached skills still work, but are unchecked: one may have been withdrawn." : "Its skills are unavailable until then."}`;
}

/** For work that must not go on from the cache. */
export async function refreshOrThrow(source: Source): Promise<void> {
  await source.refresh();
  const { failure } = source.status();
  if (failure) throw new SluiceError(failure.code, failure.message);
}
