import { LIMITS } from "../limits.ts";

/** The time to match a path grows by a power of these. */
const MOST = { starsInName: 3, anyDepths: 3 };
const ANY_EXTENSION = "*";

export const UNUSABLE_GLOB = `has a glob that is left out: it is over ${LIMITS.globChars} characters, or has over \
${MOST.anyDepths} \`**\`, or over ${MOST.starsInName} \`*\` in one name. Write it as several`;

/** Whether a glob in `paths` is within the limits that keep it quick to match. */
export function isUsableGlob(glob: string): boolean {
  const parts = glob.split("/");
  return (
    glob.length <= LIMITS.globChars &&
    parts.filter((part) => part.includes("**")).length <= MOST.anyDepths &&
    parts.every((part) => (part.match(/\*+/g)?.length ?? 0) <= MOST.starsInName)
  );
}

/** What an index files a glob under, so that a file is tried only against those that could match it. */
export function extensionsOfGlob(glob: string): string[] {
  const [, one, several] = /\.(?:(\w+)|\{([\w,]+)\})$/.exec(glob.toLowerCase()) ?? [];
  return (one ?? several ?? ANY_EXTENSION).split(",");
}

export const extensionsOfFile = (path: string): string[] => [ANY_EXTENSION, ...extensionsOfGlob(path)];
