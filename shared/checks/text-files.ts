import { isUtf8 } from "node:buffer";
import type { SnapshotFile } from "../records/snapshot.ts";

/** A file's text with the line ends that it was saved with. Nothing if it is binary. */
export const textOf = ({ bytes }: SnapshotFile): string | undefined =>
  isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;

/** Gives the line of each position, which must come in ascending order. */
export function lineCounter(text: string): (position: number) => number {
  const breaks = text.matchAll(/\r\n?|\n/g);
  let next = breaks.next().value;
  let line = 1;
  return (position) => {
    for (; next && next.index < position; next = breaks.next().value) line++;
    return line;
  };
}

/** One file full of a fault must not bury the report. */
export const FINDINGS_PER_FILE = 5;
