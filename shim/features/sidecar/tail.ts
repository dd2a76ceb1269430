// The end of an output, for when there is no preview of it.
import { stripAnsi } from "../../../shared/ansi.ts";
import { headWithin } from "./reply.ts";

const LINES_SHOWN = 20;
const LINE_BYTES = 240;

function tidy(line: string, { keepEnd = false } = {}): string {
  // A progress bar redraws its line after each carriage return, and only the last drawing counts.
  const plain = stripAnsi(line)
    .trimEnd()
    .split("\r")
    .at(-1)!
    .replace(/[^\P{Cc}\t]/gu, " ");
  const head = headWithin(plain, LINE_BYTES);
  if (head === plain) return plain;
  return keepEnd ? `…${plain.slice(-head.length).toWellFormed()}` : `${head}…`;
}

function take(lines: string[], budget: number): string[] {
  let left = budget;
  const end = lines.findIndex((line) => {
    left -= Buffer.byteLength(line) + 1;
    return left < 0;
  });
  return end < 0 ? lines : lines.slice(0, end);
}

export function tailOf(lines: string[], budget: number): string[] {
  const lastFirst = lines.slice(-LINES_SHOWN).reverse();
  return take(
    lastFirst.map((line, at) => tidy(line, { keepEnd: at === 0 })),
    budget,
  ).reverse();
}
