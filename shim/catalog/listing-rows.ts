import { decode } from "../../shared/decode.ts";

/** Between the rows of a stored array. JSON has no other line breaks, so a row can be found without parsing the rest. */
export const SEPARATOR = ",\n";
const LINE_BREAK = 0x0a;

/** Where each row's line ends, which is just after its comma or the closing bracket. */
function lineEndsIn(bytes: Buffer): number[] {
  const ends: number[] = [];
  for (let at = bytes.indexOf(LINE_BREAK); at >= 0; at = bytes.indexOf(LINE_BREAK, at + 1)) ends.push(at);
  ends.push(bytes.length);
  return ends;
}

/** A JSON array whose rows are parsed when they are first asked for, since a prompt needs only a few. */
export class Rows<Row> {
  /** Absent once every row is parsed. */
  #bytes?: Buffer;
  #parsed: Row[] = [];
  #lineEnds?: number[];

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get #ends(): number[] {
    this.#lineEnds ??= lineEndsIn(this.#bytes!);
    return this.#lineEnds;
  }

  /** The same object each time. */
  at(position: number): Row {
    this.#parsed[position] ??= JSON.parse(
      decode(this.#bytes!.subarray((this.#ends[position - 1] ?? 0) + 1, this.#ends[position]! - 1)),
    );
    return this.#parsed[position]!;
  }

  all(): Row[] {
    if (this.#bytes) this.#parsed = Object.assign(JSON.parse(decode(this.#bytes)), this.#parsed);
    this.#bytes = undefined;
    return this.#parsed;
  }
}
