import { codePointOf, INVISIBLE, isSpelling } from "./checks/invisible.ts";

const spelledOut = (run: string): string => [...run].map((char) => `<${codePointOf(char)}>`).join("");

/**
 * Someone else's text for a terminal, with a mark for each character that it would act on or not draw.
 *
 * @example marked("red\x1b[31m") // "red<U+001B>[31m"
 */
export const marked = (text: string): string =>
  text
    .replace(INVISIBLE, (run, at: number) => (isSpelling(text, run, at) ? run : spelledOut(run)))
    .replace(/[^\P{Cc}\n\t]|[\p{Zl}\p{Zp}]/gu, spelledOut);

/** For text within a line, where a line break could pass for the start of a message of ours. */
export const markedLine = (text: string): string => marked(text).replaceAll("\n", spelledOut);
