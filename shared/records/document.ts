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

function decode(bytes: Uint8Array): string {
  assertEntrySize(bytes.length);
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch {}
  throw invalidRecord("The file is not UTF-8 text. Save it as UTF-8.");
}

/** Separates an entry file's front matter from its body, without the cost of parsing YAML. */
export function splitDocument(bytes: Uint8Array): EntryDocument {
  const text = decode(bytes);
  if (!text.trim()) throw invalidRecord("The file is empty. Write the instructions in it, or delete it.");

  const opening = OPENING.exec(text)?.[0];
  if (!opening) return { body: text.trim() };

  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw invalidRecord("The front matter is never closed. Add a line with --- after it.");
  return {
    frontMatter: { text: rest.slice(0, closing.index), line: opening.split("\n").length },
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
}
