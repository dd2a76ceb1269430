import { chunksIn, tokensOf } from "../ranking/terms.ts";

/** The cue that every line of pasted output has. */
export const PASTED = ">";

/** The dashes of a command-line option, which would otherwise be lost. */
const OPTION = /(?<![\w-])--(?=[a-z])/g;
const HTTP_ERROR = /^[45]\d\d$/;

/**
 * What a task is recognised by: a text's words and pairs of words, each once.
 *
 * @example cuesIn("Ship it") // ["ship", "it", "^_ship", "ship_it"]
 */
export function cuesIn(text: string): string[] {
  const terms: string[] = [];
  for (const chunk of chunksIn(text.replace(OPTION, "option "))) {
    if (chunk[0]! <= "9") {
      terms.push(HTTP_ERROR.test(chunk) ? chunk : "0");
      continue;
    }
    const tokens = tokensOf(chunk);
    // The ranker drops "why", "not" and "down", which say much about what is being asked.
    if (tokens.length === 0) terms.push(chunk.toLowerCase());
    for (const { term } of tokens) terms.push(term);
  }
  const cues = new Set(terms);
  for (let at = 0; at < terms.length; at++) cues.add(`${at > 0 ? terms[at - 1] : "^"}_${terms[at]}`);
  return [...cues];
}

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

/** What each cue's weight is multiplied by, so that a long sentence is not taken for a sure one. */
export const cueScale = (count: number): number => 2 / Math.sqrt(count + 3);

const [DIGITS, RADIX, STEPS] = [3, 36, 256];

/** A class's position and a weight, in tenths from -12.8 to 12.7, as three digits. */
export function encodeWeight(position: number, weight: number): string {
  const step = Math.max(0, Math.min(STEPS - 1, Math.round(weight * 10) + STEPS / 2));
  return (position * STEPS + step).toString(RADIX).padStart(DIGITS, "0");
}

/** Each cell holds what `encodeWeight` was given. */
export function decodeCells(row: string): number[] {
  const cells: number[] = [];
  for (let at = 0; at < row.length; at += DIGITS) cells.push(Number.parseInt(row.slice(at, at + DIGITS), RADIX));
  return cells;
}

export const classOf = (cell: number): number => (cell / STEPS) | 0;
export const stepOf = (cell: number): number => cell % STEPS;

/** The weight at each step. */
export const STEP_WEIGHTS = Array.from({ length: STEPS }, (_, step) => (step - STEPS / 2) / 10);
