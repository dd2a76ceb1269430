import { decode } from "../../shared/decode.ts";

/** Between the rows of a stored array. JSON has no other line breaks, so a row can be found without parsing the rest. */
export const SEPARATOR = ",\n";
const LINE_BREAK = 0x0a;

function offsetsOf(bytes: Buffer, sought: Buffer | number): number[] {
  const offsets: number[] = [];
  for (let at = bytes.indexOf(sought); at >= 0; at = bytes.indexOf(sought, at + 1)) offsets.push(at);
  return offsets;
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

  /** Where each row's line ends, which is just after its comma or the closing bracket. */
  get #ends(): number[] {
    this.#lineEnds ??= [...offsetsOf(this.#bytes!, LINE_BREAK), this.#bytes!.length];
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

  /** The positions of the rows that have a field. It parses only those whose text has the field's name. */
  positionsWith(field: keyof Row & string): number[] {
    const positions = this.#bytes
      ? new Set(
          offsetsOf(this.#bytes, Buffer.from(`"${field}":`)).map((offset) =>
            this.#ends.findIndex((end) => offset < end),
          ),
        )
      : this.#parsed.keys();
    return [...positions].filter((position) => this.at(position)[field] !== undefined);
  }
}
