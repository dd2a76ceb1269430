import { isUtf8 } from "node:buffer";
import type { Finding } from "../api/checks.ts";
import { decodeMarked, isUtf16 } from "../bad-bytes.ts";
import { decode } from "../decode.ts";
import { KiB, MiB } from "../limits.ts";
import type { SnapshotFile } from "../records/snapshot.ts";

/** A file's text, if it is plain UTF-8 and so can stand for the bytes. */
export const textOf = ({ bytes }: SnapshotFile): string | undefined =>
  isUtf8(bytes) && !bytes.includes(0) ? decode(bytes) : undefined;

/** The same with any byte order mark, so that it gives the very same bytes again. */
export const exactTextOf = ({ bytes }: SnapshotFile): string | undefined =>
  isUtf8(bytes) && !bytes.includes(0) ? Buffer.from(bytes).toString() : undefined;

/** A file's text for a reader, with its own line ends and any bad byte spelt out. Nothing if it is binary. */
export function shownTextOf({ bytes }: SnapshotFile): string | undefined {
  const text = bytes.includes(0) && !isUtf16(bytes) ? undefined : decodeMarked(bytes);
  return text?.includes("\0") ? undefined : text;
}

/** What one page of the console shows of files. It is built in the memory that all requests share. */
export const SHOWN = { lines: 10_000, chars: 400 * KiB };
/** What one diff shows of each side. */
export const DIFF_CHARS = 2 * MiB;

export const fitsPage = (text: string): boolean =>
  text.length <= SHOWN.chars && text.trimEnd().split(/\r\n?|\n/, SHOWN.lines + 1).length <= SHOWN.lines;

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

/** What is wrong at a position of a text. */
export interface Fault {
  at: number;
  message: string;
}

/** The first few faults of a file, one to a line. */
export function findingsAt(check: Finding["check"], file: string, text: string, faults: Fault[]): Finding[] {
  const lineAt = lineCounter(text);
  const findings = faults
    .toSorted((a, b) => a.at - b.at)
    .map(({ at, message }) => ({ check, file, line: lineAt(at), message }));
  return findings.filter(({ line }, at) => line !== findings[at - 1]?.line).slice(0, FINDINGS_PER_FILE);
}
