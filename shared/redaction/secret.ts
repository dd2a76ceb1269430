/** Where a secret is in a text, and what kind it is. */
export interface Secret {
  start: number;
  end: number;
  kind: string;
}

/**
 * No rule matches more than this, context included. With that bound, and every rule anchored on a literal,
 * redaction is linear in time and can work on a stream.
 */
export const LONGEST_MATCH = 64 * 1024;
