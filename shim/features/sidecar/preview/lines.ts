import { stripAnsi } from "../../../../shared/ansi.ts";
import { readBlocks, type StoredOutput } from "../store/source.ts";

export interface Line {
  text: string;
  /** From 1. The drawings of one progress bar share it. */
  number: number;
  /** Where it starts, from 0. */
  chunk: number;
  /** In a sample: how many lines of the whole output have its pattern. */
  total?: number;
}

/** A longer line is read as several, each in its own chunk. */
const LINE_CHARS = 64 * 1024;

const lettersOf = (text: string): string => text.replace(/\P{L}+/gu, "");

/** The lines of a range of chunks, without colours. A carriage return ends one too, so no redrawing hides a message. */
export function readLines(source: StoredOutput, from = 0, to = source.chunkOffsets.length): Line[] {
  const lines: Line[] = [];
  let open = { text: "", number: source.chunkLines[from] ?? 1, chunk: from };
  const close = () => {
    const drawings = stripAnsi(open.text).trimEnd().split("\r");
    for (const [at, text] of drawings.entries()) {
      const next = drawings[at + 1];
      const isRedrawn = next !== undefined && (!text || lettersOf(text) === lettersOf(next));
      if (!isRedrawn) lines.push({ text, number: open.number, chunk: open.chunk });
    }
  };
  for (const { first, end, textOf } of readBlocks(source, from, Math.min(to, source.chunkOffsets.length))) {
    for (let chunk = first; chunk < end; chunk++) {
      for (const [at, part] of textOf(chunk).split("\n").entries()) {
        if (at > 0 || open.text.length > LINE_CHARS) {
          close();
          open = { text: "", number: open.number + Number(at > 0), chunk };
        }
        if (!open.text) open.chunk = chunk;
        open.text += part;
      }
    }
  }
  if (open.text) close();
  if (lines[0]) lines[0].text = lines[0].text.replace(/^\ufeff/, "");
  return lines;
}
