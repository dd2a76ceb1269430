export interface Pattern<Found> {
  /** The literals that a match can start with, joined by `|`. Each has three characters or more. */
  starts: string;
  /** What follows the literal, as the source of a regular expression. */
  rest: string;
  /** What a match means, if anything. */
  read(match: RegExpExecArray): Found | undefined;
}

const hashAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) << 10) ^ (text.charCodeAt(at + 1) << 5) ^ text.charCodeAt(at + 2)) & 0x7fff;

const expressionOf = ({ starts, rest }: Pattern<unknown>): RegExp =>
  new RegExp(`(?:${starts.replace(/[$()*+.?[\\]/g, "\\$&")})${rest}`, "dy");

/** Where three characters have a hash that `table` marks. Alone in a function, this loop compiles to tight code. */
function candidates(text: string, table: Uint8Array): number[] {
  const found: number[] = [];
  for (let at = 0, hash = 0, length = text.length; at < length; at++) {
    hash = ((hash << 5) ^ text.charCodeAt(at)) & 0x7fff;
    if (table[hash] !== 0) found.push(at - 2);
  }
  return found;
}

/**
 * Searches for many patterns in one pass, by trying each only where its literal may start.
 * With a pass for each, redaction takes three times as long. Matches come in the order of the patterns.
 */
export function scannerFor<Found>(patterns: Pattern<Found>[]): (text: string) => Found[] {
  // Each is compiled when its literal is first met, since most never are.
  const expressions: RegExp[] = [];
  const bucketOf = new Uint8Array(0x8000);
  const buckets = [new Set<number>()];
  for (const [index, { starts }] of patterns.entries()) {
    for (const literal of starts.split("|")) {
      const hash = hashAt(literal, 0);
      bucketOf[hash] ||= buckets.push(new Set()) - 1;
      buckets[bucketOf[hash]]!.add(index);
    }
  }

  return (text) => {
    const found: [number, RegExpExecArray][] = [];
    const searchedTo: number[] = [];
    for (const at of candidates(text, bucketOf)) {
      for (const index of buckets[bucketOf[hashAt(text, at)]!]!) {
        if (at < (searchedTo[index] ?? 0)) continue;
        expressions[index] ??= expressionOf(patterns[index]!);
        const expression = expressions[index];
        expression.lastIndex = at;
        const match = expression.exec(text);
        if (!match) continue;
        found.push([index, match]);
        searchedTo[index] = expression.lastIndex;
      }
    }
    return found.sort(([a], [b]) => a - b).flatMap(([index, match]) => patterns[index]!.read(match) ?? []);
  };
}
