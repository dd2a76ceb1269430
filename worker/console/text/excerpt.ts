import { KiB } from "../../../shared/limits.ts";

/** What one page shows of files. It is built in the memory that all requests share. */
export const SHOWN = { lines: 10_000, chars: 400 * KiB };

/** Gives a function that passes lines until, over all its calls, they would overfill a page. */
export function lineBudget(): (lines: string[]) => string[] {
  const room = { ...SHOWN };
  return (lines) => {
    const shown: string[] = [];
    for (const line of lines) {
      if (room.lines === 0 || line.length > room.chars) break;
      room.lines--;
      room.chars -= line.length;
      shown.push(line);
    }
    return shown;
  };
}
