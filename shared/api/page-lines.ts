// A page of records is plain JSON, laid out with each record on a line of its own. A reader can then take one record at
// a time. Parsing whole pages made the heap of a first sync several times the size of what it kept.
import type { RecordsPage } from "./records.ts";

const OPENING = '"records":[\n';
const [NEWLINE, COMMA] = [0x0a, 0x2c];

export function formatPage({ records, ...rest }: RecordsPage): string {
  const lines = records.map((record) => JSON.stringify(record));
  return `${JSON.stringify(rest).slice(0, -1)},${OPENING}${lines.join(",\n")}\n]}`;
}

/** The JSON of a page without the records that have their own lines, and the JSON of each of those. */
export function splitPage(bytes: Buffer): { page: Buffer; lines: Iterable<Buffer> } {
  const [first, last] = [bytes.indexOf(NEWLINE) + 1, bytes.lastIndexOf(NEWLINE)];
  if (!bytes.subarray(0, first).includes(OPENING)) return { page: bytes, lines: [] };
  function* lines() {
    for (let start = first; start < last; ) {
      const end = bytes.indexOf(NEWLINE, start);
      yield bytes.subarray(start, bytes[end - 1] === COMMA ? end - 1 : end);
      start = end + 1;
    }
  }
  return { page: Buffer.concat([bytes.subarray(0, first), bytes.subarray(last)]), lines: lines() };
}
