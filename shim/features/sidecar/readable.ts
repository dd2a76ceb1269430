// Both hosts read a command's output as UTF-8. This mends what that makes of UTF-16, so that redaction can see into it.
import { asUtf8, type Pieces } from "../../../shared/decode-stream.ts";

/** A byte order mark that has become two U+FFFD, here as their bytes. */
const LOST_MARK = "\xef\xbf\xbd\xef\xbf\xbd";
/** NULs in a run of spaced letters. One that stands alone, as in the output of `find -print0`, is data. */
const SPACING = /\0{1,3}(?=[\t\n\r -~]\0{1,3}[\t\n\r -~]\0)|(?<=\0[\t\n\r -~]\0{1,3}[\t\n\r -~])\0{1,3}/g;
/** Further than `SPACING` looks to either side. */
const REACH = 16;
/** No byte has this value. It keeps the place of one that is dropped. */
const GAP = "\uffff";

/** Works on text that holds one char a byte and arrives in pieces. */
class Mender {
  #text = "";
  /** How much of the text is only context, and has been given out already. */
  #done = 0;
  #found?: { isWide: boolean; isDoubled: boolean };
  #endsInBreak = false;

  write(piece: string, isLast = false): string {
    let text = this.#text + piece;
    if (!this.#found && text) {
      const isWide = text.startsWith(LOST_MARK);
      if (isWide) text = text.slice(LOST_MARK.length);
      // OMP drops the NULs itself, and makes two line breaks of each CR LF.
      this.#found = { isWide, isDoubled: isWide && !/[^\n]\n[^\n]/.test(text) };
    }
    const end = isLast ? text.length : Math.max(this.#done, text.length - REACH);
    let out = text.slice(this.#done, end);
    if (this.#found?.isWide) out = out.replaceAll("\0", "");
    else if (out.includes("\0")) {
      const marked = text.replace(SPACING, (run) => GAP.repeat(run.length));
      out = marked.slice(this.#done, end).replaceAll(GAP, "");
    }
    this.#done = Math.min(end, REACH);
    this.#text = text.slice(end - this.#done);
    return this.#found?.isDoubled ? this.#halveBreaks(out) : out;
  }

  #halveBreaks(text: string): string {
    if (!text) return text;
    const rest = this.#endsInBreak ? text.replace(/^\n/, "") : text;
    this.#endsInBreak = rest.replaceAll("\n\n", GAP).endsWith("\n");
    return rest.replaceAll("\n\n", "\n");
  }
}

/** An output as UTF-8, one char a byte, so that offsets are byte offsets and bytes that are not UTF-8 survive. */
export async function* readablePieces(pieces: Pieces): AsyncGenerator<string> {
  const mender = new Mender();
  for await (const { buffer, byteOffset, length } of asUtf8(pieces)) {
    yield mender.write(Buffer.from(buffer, byteOffset, length).toString("latin1"));
  }
  yield mender.write("", true);
}

export function readable(text: string): string {
  if (!text.includes("\0") && !text.startsWith("\ufffd\ufffd")) return text;
  return Buffer.from(new Mender().write(Buffer.from(text).toString("latin1"), true), "latin1").toString();
}
