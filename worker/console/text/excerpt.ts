import { SHOWN } from "../../../shared/checks/text-files.ts";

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
