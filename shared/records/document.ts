import { firstBadLine } from "../bad-bytes.ts";
import { decode } from "../decode.ts";
import { SluiceError } from "../errors.ts";
import { formatBytes, LIMITS } from "../limits.ts";

export interface EntryDocument {
  /** The text between the `---` lines, and the line of the file where it starts. */
  frontMatter?: { text: string; line: number };
  body: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;

export const invalidRecord = (message: string): SluiceError => new SluiceError("invalid_record", message);

export function assertEntrySize(bytes: number): void {
  if (bytes <= LIMITS.entryBytes) return;
  throw new SluiceError(
    "too_large",
    `The file is larger than the limit of ${formatBytes(LIMITS.entryBytes)}. Move the detail into files beside it.`,
  );
}

/** Separates an entry file's front matter from its body, without the cost of parsing YAML. */
export function splitDocument(bytes: Uint8Array): EntryDocument {
  assertEntrySize(bytes.length);
  const text = decode(bytes).replace(/\r\n?/g, "\n");
  const nul = text.indexOf("\0");
  const line = firstBadLine(bytes) ?? (nul >= 0 && text.slice(0, nul).split("\n").length);
  if (line) throw invalidRecord(`The file is not UTF-8 text at line ${line}. Save it as UTF-8.`);
  if (!text.trim()) throw invalidRecord("The file is empty. Write the instructions in it, or delete it.");
  const document = splitText(text);
  if (!document) throw invalidRecord("The front matter is never closed. Add a line with --- after it.");
  return document;
}

/** The same for text whose lines end in line feeds. Nothing if its front matter is never closed. */
export function splitText(text: string): EntryDocument | undefined {
  const opening = OPENING.exec(text)?.[0];
  if (!opening) return { body: text.trim() };

  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) return undefined;
  return {
    frontMatter: { text: rest.slice(0, closing.index), line: opening.split("\n").length },
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
}
