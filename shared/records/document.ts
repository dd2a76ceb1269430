import { firstBadLine } from "../bad-bytes.ts";
import { decode } from "../decode.ts";
import { SluiceError } from "../errors.ts";
import { formatBytes, LIMITS } from "../limits.ts";

export interface EntryDocument {
  /** The text between the `---` lines, and the line of the file where it starts. */
  frontMatter?: { text: string; line: number };
  body: string;
}

const OPENING = /^[\s\u200b-\u200f\u2060]*---[^\S\n]*\n/;
const CLOSING = /^(?:---|\.\.\.)[^\S\n]*$/m;

/** A line of dashes as editors and chat windows leave it. */
const RULE = String.raw`[^\S\n]*(?:-{3,}(?:ya?ml)?|[-–—]{0,2}[–—]-?|\+\+\+)[^\S\n]*`;
/** Lines of YAML up to a `name` or a `description`. */
const FIELDS = String.raw`(?:(?:\w[\w-]*:.*|[ \t-].*)\n){0,40}?(?:name|description):`;
const DOUBLED = new RegExp(String.raw`^\s*---[^\S\n]*\n(?=${RULE}\n|\n)(?:${RULE}\n|\n){1,8}(?=${FIELDS})`, "i");
/** Spares the usual file, whose second line is a key, from compiling that. */
const MAY_BE_DOUBLED = /^\s*---[^\S\n]*\n(?!\w)/;
/** A fence around the whole file, or a comment or a title before the dashes. */
const LEAD = String.raw`(?:\x60{3,}\w*\n)?(?:(?:<!--[^>]*-->|# .*|)\n){0,8}${RULE}\n|\x60{3,}\w*\n|`;
const MISPLACED = new RegExp(String.raw`^(${LEAD})(?=\w)(${FIELDS}[^]*?\n)(?:${RULE}|\x60{3,})(?:\n|$)`);
const MISPLACED_WITHIN_CHARS = 8192;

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
  const opening = ((MAY_BE_DOUBLED.test(text) && DOUBLED.exec(text)) || OPENING.exec(text))?.[0];
  if (!opening) return { body: text.trim() };

  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) return undefined;
  return {
    frontMatter: { text: rest.slice(0, closing.index), line: opening.split("\n").length },
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
}

/** Front matter that a comment, a title or a fence comes before, or whose dashes are wrong. It stays in the body too. */
export function misplacedFrontMatter(body: string): EntryDocument["frontMatter"] {
  const [, lead = "", text] = MISPLACED.exec(body.slice(0, MISPLACED_WITHIN_CHARS)) ?? [];
  return text === undefined ? undefined : { text, line: lead.split("\n").length };
}
