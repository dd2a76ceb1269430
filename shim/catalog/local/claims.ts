import { foldName } from "../../../shared/records/names.ts";
import type { Finding } from "./discover.ts";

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

/** Gives each name to one folder: copies are one record, and among rivals the folder named exactly so wins. */
export function settleClaims<T extends Claim>(claims: T[]): { winners: T[]; losers: (Finding & { name: string })[] } {
  const settled: ReturnType<typeof settleClaims<T>> = { winners: [], losers: [] };
  for (const [name, rivals] of Map.groupBy(claims, (claim) => claim.name)) {
    const winner = winnerOf(rivals);
    if (winner) settled.winners.push(winner);
    for (const { path, digest } of rivals) {
      if (digest === winner?.digest) continue;
      const others = rivals.slice(0, RIVALS_NAMED + 1).filter((rival) => rival.path !== path);
      const message = winner
        ? `The name "${name}" goes to ${winner.path}, whose folder is named so. Change \`name\` in one of them.`
        : `The name "${name}" is also claimed by ${others.map((rival) => rival.path).join(", ")}. Keep it for one only.`;
      settled.losers.push({ name, path, message });
    }
  }
  return settled;
}
