import { basename, dirname } from "node:path";
import { foldName } from "../../../shared/records/names.ts";
import type { PathProblem } from "./discover.ts";

export interface Claim {
  name: string;
  folderName: string;
  path: string;
  /** Equal for copies of one record. */
  digest: string;
}

const RIVALS_NAMED = 3;

function winnerOf<T extends Claim>(rivals: T[]): T | undefined {
  const bestFirst = [
    rivals.filter(({ folderName, name }) => folderName === name),
    rivals.filter(({ folderName, name }) => foldName(folderName) === name),
    rivals,
  ];
  const [first, ...others] = bestFirst.find((group) => group.length > 0) ?? [];
  return others.every(({ digest }) => digest === first?.digest) ? first : undefined;
}

/**
 * Gives each name to one folder: copies are one record, and among rivals the folder named exactly so wins.
 * It keeps its name while its entry file is `unreadable`, or a typo in it would put a rival in its place.
 */
export function assignNames<T extends Claim>(claims: T[], unreadable: PathProblem[]) {
  const outcome = { winners: [] as T[], losers: [] as (PathProblem & { name: string })[] };
  const broken = new Map(unreadable.map(({ path }) => [foldName(basename(dirname(path))), path]));
  for (const rivals of Map.groupBy(claims, (claim) => claim.name).values()) {
    const { name } = rivals[0]!;
    if (rivals.length === 1 && !broken.has(name)) {
      outcome.winners.push(rivals[0]!);
      continue;
    }
    const isReserved = broken.has(name) && !rivals.some(({ folderName }) => foldName(folderName) === name);
    const reserved = isReserved ? broken.get(name) : undefined;
    const winner = reserved ? undefined : winnerOf(rivals);
    const owner = reserved ?? winner?.path;
    if (winner) outcome.winners.push(winner);
    for (const { path, digest } of rivals) {
      if (digest === winner?.digest) continue;
      const others = rivals.slice(0, RIVALS_NAMED + 1).filter((rival) => rival.path !== path);
      const message = owner
        ? `The name "${name}" goes to ${owner}, whose folder is named so. Change \`name\` in one of them.`
        : `The name "${name}" is also claimed by ${others.map((rival) => rival.path).join(", ")}. Keep it for one only.`;
      outcome.losers.push({ name, path, message });
    }
  }
  return outcome;
}
