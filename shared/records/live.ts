export interface PastVersion {
  version: number;
  snapshot: string;
  /** For a rollback, the version that first brought its content. */
  restores: number | null;
  followsRemoval: boolean;
}

export interface RecordHistory {
  /** Oldest first. */
  versions: PastVersion[];
  isRemoved: boolean;
}

type IsRevoked = (snapshot: string) => boolean;

export const originalOf = ({ version, restores }: PastVersion): number => restores ?? version;

/**
 * The versions that can be live, oldest first. A removal ends all that came before it. A rollback ends the version
 * that it restores, and those whose content came later.
 */
function candidates(versions: PastVersion[]): PastVersion[] {
  const kept: PastVersion[] = [];
  for (const next of versions) {
    kept.length = next.followsRemoval ? 0 : kept.findLastIndex((one) => originalOf(one) < originalOf(next)) + 1;
    kept.push(next);
  }
  return kept;
}

/** What agents get of a record, if anything. */
export const liveVersion = ({ versions, isRemoved }: RecordHistory, isRevoked: IsRevoked): PastVersion | undefined =>
  isRemoved ? undefined : candidates(versions).findLast(({ snapshot }) => !isRevoked(snapshot));

/** Where a rollback goes unless told otherwise: to what would be live without the live content or the removal. */
export function rollbackTarget(history: RecordHistory, isRevoked: IsRevoked): PastVersion | undefined {
  const live = liveVersion(history, isRevoked);
  return liveVersion(
    { ...history, isRemoved: false },
    (snapshot) => snapshot === live?.snapshot || isRevoked(snapshot),
  );
}
