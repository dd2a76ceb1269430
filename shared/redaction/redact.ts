import { findByName } from "./assignments.ts";
import { findByFormat } from "./formats.ts";
import { resumeAt } from "./json.ts";
import { findUnmistakableKeys } from "./key-formats.ts";
import { findInManifests } from "./kubernetes.ts";
import { MARKER, markerFor } from "./markers.ts";
import { findInPairs } from "./pairs.ts";
import { search } from "./search.ts";
import { type Finder, LONGEST_MATCH } from "./secret.ts";

/** Of two that start at one place, the earlier names the secret. */
const FINDERS = [findByFormat, findByName, findInPairs, findInManifests];
const findAll: Finder = (text) => FINDERS.flatMap((find) => find(text));

/** Text is searched in blocks of this size however it arrives, so that the result does not depend on the pieces. */
export const BLOCK_CHARS = 512 * 1024;
/** Enough of what came before a block to hold a value's name, or a manifest's kind. */
const CONTEXT_CHARS = 16 * 1024;

/** Redacts text that arrives in pieces. It holds back the end of each, in case a secret runs on into the next. */
export class Redactor {
  count = 0;
  readonly #find: Finder;
  #text = "";
  /** How much of the text is only context, and has been given out already. */
  #done = 0;

  /** With `keysOnly` it does what `redactKeys` does, and otherwise what `redact` does. */
  constructor({ keysOnly = false } = {}) {
    this.#find = keysOnly ? findUnmistakableKeys : findAll;
  }

  write(piece: string): string {
    let masked = "";
    for (let at = 0; at < piece.length; ) {
      const upTo = this.#done + BLOCK_CHARS;
      const room = upTo + LONGEST_MATCH - this.#text.length;
      this.#text += piece.slice(at, at + room);
      at += room;
      if (at > piece.length) break;
      const splitsPair = this.#text.codePointAt(upTo - 1)! > 0xffff;
      masked += this.#release(splitsPair ? upTo - 1 : upTo);
    }
    return masked;
  }

  end(): string {
    return this.#release(this.#text.length);
  }

  #release(upTo: number): string {
    const text = this.#text;
    let masked = "";
    let at = this.#done;
    for (const { start, end, kind, quote = "" } of search(text, this.#find)) {
      if (end <= at || start >= upTo) continue;
      masked += text.slice(at, Math.max(at, start)) + quote + markerFor(kind) + quote;
      at = end;
      this.count++;
    }
    const end = Math.max(at, upTo);
    this.#text = upTo < text.length ? resumeAt(text, end - CONTEXT_CHARS) : "";
    this.#done = this.#text.length - (text.length - end);
    return masked + text.slice(at, end);
  }
}

const whole = (text: string, redactor: Redactor): string => redactor.write(text) + redactor.end();

/**
 * Replaces each secret, whole, with the name of its class.
 *
 * @example redact("PASSWORD=hunter2") // "PASSWORD=[REDACTED:password]"
 */
export const redact = (text: string): string => whole(text, new Redactor());

/** Replaces only the keys whose format is unmistakable, so it is safe on text of any kind. */
export const redactKeys = (text: string): string => whole(text, new Redactor({ keysOnly: true }));

/** Each marker that redaction leaves, such as `[REDACTED:password]`. */
export const markersIn = (text: string): string[] => text.match(MARKER) ?? [];
