import { chunksIn, tokensOf } from "../ranking/terms.ts";

/** The cue that every line of pasted output has. */
export const PASTED = ">";

/** The dashes of a command-line option, which would otherwise be lost. */
const OPTION = /(?<![\w-])--(?=[a-z])/g;
const HTTP_ERROR = /^[45]\d\d$/;

function termsOf(chunk: string): string[] {
  if (/^\d/.test(chunk)) return [HTTP_ERROR.test(chunk) ? chunk : "0"];
  const tokens = tokensOf(chunk);
  // The ranker drops "why", "not" and "down", which say much about what is being asked.
  return tokens.length > 0 ? tokens.map(({ term }) => term) : [chunk.toLowerCase()];
}

/**
 * What a task is recognised by: a text's words and pairs of words, each once.
 *
 * @example cuesIn("Ship it") // ["ship", "it", "^_ship", "ship_it"]
 */
export function cuesIn(text: string): string[] {
  const terms = chunksIn(text.replace(OPTION, "option ")).flatMap(termsOf);
  return [...new Set([...terms, ...terms.map((term, at) => `${terms[at - 1] ?? "^"}_${term}`)])];
}

/** What each cue's weight is multiplied by, so that a long sentence is not taken for a sure one. */
export const cueScale = (count: number): number => 2 / Math.sqrt(count + 3);

const [DIGITS, RADIX, STEPS] = [3, 36, 256];

/** A class's position and a weight, in tenths from -12.8 to 12.7, as three digits. */
export function encodeWeight(position: number, weight: number): string {
  const step = Math.max(0, Math.min(STEPS - 1, Math.round(weight * 10) + STEPS / 2));
  return (position * STEPS + step).toString(RADIX).padStart(DIGITS, "0");
}

/** Each position, followed by its weight. */
export function decodeWeights(row: string): number[] {
  const decoded: number[] = [];
  for (let at = 0; at < row.length; at += DIGITS) {
    const cell = Number.parseInt(row.slice(at, at + DIGITS), RADIX);
    decoded.push(Math.floor(cell / STEPS), ((cell % STEPS) - STEPS / 2) / 10);
  }
  return decoded;
}
