import type { Kind } from "./markers.ts";

/** Where a secret is in a text, and what kind it is. */
export interface Secret {
  start: number;
  end: number;
  kind: Kind;
  /** What goes on both sides of its marker, where it was a number in JSON. */
  quote?: string;
}

export type Finder = (text: string) => Secret[];

/**
 * No rule matches more than this, context included. With that bound, and every rule anchored on a literal,
 * redaction is linear in time and can work on a stream.
 */
export const LONGEST_MATCH = 64 * 1024;

/** The end of what stands before `index` on its line. */
export function leadOf(text: string, index: number, length = 200): string {
  const before = text.slice(Math.max(0, index - length), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}
