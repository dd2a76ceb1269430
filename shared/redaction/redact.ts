import { ANSI, stripAnsi } from "../ansi.ts";
import { findByName } from "./assignments.ts";
import { findByFormat } from "./formats.ts";
import { LONGEST_MATCH, type Secret } from "./secret.ts";

/** In order and without overlaps. Where two overlap, the first names both. */
function merge(secrets: Secret[]): Secret[] {
  const merged: Secret[] = [];
  for (const secret of secrets.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

const findInPlainText = (text: string): Secret[] => merge(findByFormat(text).concat(findByName(text)));

/** Only what the terminal's commands carry, such as a title or a link's address, each at its own offset. */
function commandsIn(text: string): string {
  let carried = "";
  for (const { 0: code, index } of text.matchAll(ANSI)) {
    if (code[1] === "]") carried = carried.padEnd(index + 2, "\n") + code.slice(2, code.endsWith("\\") ? -2 : -1);
  }
  return carried;
}

/** Colour codes must not hide a secret, as they do in `grep --color` and `jq` output, so the search ignores them. */
function findSecrets(text: string): Secret[] {
  const plain = stripAnsi(text);
  const secrets = findInPlainText(plain);
  if (plain.length === text.length) return secrets;

  const codes = text.matchAll(ANSI);
  let code = codes.next().value;
  let skipped = 0;
  const original = (position: number): number => {
    for (; code && code.index - skipped <= position; code = codes.next().value) skipped += code[0].length;
    return position + skipped;
  };
  const shown = secrets.map(({ start, end, kind }) => ({ start: original(start), end: original(end - 1) + 1, kind }));
  return merge(shown.concat(findInPlainText(commandsIn(text))));
}

function mask(text: string, secrets: Secret[], from: number, to: number): string {
  let masked = "";
  let at = from;
  for (const { start, end, kind } of secrets) {
    masked += `${text.slice(at, Math.max(at, start))}[REDACTED:${kind}]`;
    at = end;
  }
  return masked + text.slice(at, to);
}

/**
 * Replaces each secret, whole, with the name of its class.
 *
 * @example redact("PASSWORD=hunter2") // "PASSWORD=[REDACTED:password]"
 */
export const redact = (text: string): string => mask(text, findSecrets(text), 0, text.length);

/** Replaces only the keys whose format is unmistakable, so it is safe on text of any kind. */
export const redactKeys = (text: string): string => mask(text, merge(findByFormat(text)), 0, text.length);

/** Each marker that redaction leaves, such as `[REDACTED:password]`. */
export const markersIn = (text: string): string[] => text.match(/\[REDACTED:[a-z-]+\]/g) ?? [];

/** Enough of what came before to hold a value's name. */
const CONTEXT_CHARS = 1024;

/** Redacts text that arrives in pieces. It holds back the end of each, in case a secret runs on into the next. */
export class Redactor {
  count = 0;
  #text = "";
  /** How much of the text is only context, and has been given out already. */
  #done = 0;

  write(piece: string): string {
    this.#text += piece;
    const upTo = this.#text.length - LONGEST_MATCH;
    return upTo - this.#done < LONGEST_MATCH ? "" : this.#release(upTo);
  }

  end(): string {
    return this.#release(this.#text.length);
  }

  #release(upTo: number): string {
    const text = this.#text;
    const secrets = findSecrets(text).filter(({ start, end }) => end > this.#done && start < upTo);
    const end = Math.max(upTo, secrets.at(-1)?.end ?? 0);
    const masked = mask(text, secrets, this.#done, end);
    this.count += secrets.length;
    this.#done = Math.min(end, CONTEXT_CHARS);
    this.#text = text.slice(end - this.#done);
    return masked;
  }
}
