import * as z from "zod";
import { SluiceError } from "./errors.ts";

/** Codex cuts the middle from a tool's result, at 12 KB for some models. This leaves room for the last line. */
const PAGE_BYTES = 10_000;

export const PageNumber = z.int().positive().optional().describe("For a long file, from 1");

/** In UTF-8, and with the escapes of JSON, which is how some clients measure it. */
function sizeOf(char: string): number {
  const code = char.codePointAt(0)!;
  if (code >= 0x80) return code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  return '"\\\n\r\t'.includes(char) ? 2 : code < 0x20 ? 6 : 1;
}

/** Pages end with a line, unless that would leave one less than half full. */
function paginate(texts: string[]): string[][] {
  const pages: string[][] = [[]];
  let size = 0;
  for (const text of texts) {
    let [start, at, lineStart, sizeAtLine] = [0, 0, 0, size];
    for (const char of text) {
      if (size + sizeOf(char) > PAGE_BYTES) {
        const isAtLine = sizeAtLine >= PAGE_BYTES / 2;
        const end = isAtLine ? lineStart : at;
        if (end > start) pages.at(-1)!.push(text.slice(start, end));
        pages.push([]);
        [start, size, sizeAtLine] = [end, isAtLine ? size - sizeAtLine : 0, 0];
      }
      size += sizeOf(char);
      at += char.length;
      if (char === "\n") [lineStart, sizeAtLine] = [at, size];
    }
    pages.at(-1)!.push(text.slice(start));
  }
  return pages;
}

/** What one page holds of the texts that `skill_read` gives, and then how to get the next. */
export function pageOf(texts: string[], page = 1): string[] {
  const pages = paginate(texts);
  const pieces = pages[page - 1];
  if (!pieces) throw new SluiceError("not_found", `There is no page ${page}. The last is ${pages.length}.`);
  if (page === pages.length) return pieces;
  return [...pieces, `[Page ${page} of ${pages.length}. Call skill_read again with page: ${page + 1} before you act.]`];
}
