import { codePointOf, isSpelling, UNSEEN } from "./checks/invisible.ts";

/** Puts a mark in place of each run of characters that a person would not see. */
export const replaceUnseen = (text: string, markOf: (run: string) => string): string =>
  text.replace(UNSEEN, (run, at: number) => (isSpelling(text, run, at) ? run : markOf(run)));

const spelledOut = (run: string): string => [...run].map((char) => `<${codePointOf(char)}>`).join("");

/**
 * Someone else's text for a terminal, with a mark for each character that it would act on or not draw.
 *
 * @example marked("red\x1b[31m") // "red<U+001B>[31m"
 */
export const marked = (text: string): string => replaceUnseen(text, spelledOut);

/** For text within a line, where a line break could pass for the start of a message of ours. */
export const markedLine = (text: string): string => marked(text).replaceAll("\n", spelledOut);

/** For prose on one line, such as a description, whose line breaks mean no more than spaces. */
export const markedProse = (text: string): string => marked(text.replace(/(?:[ \t]|\r?\n)+/g, " ")).trim();
