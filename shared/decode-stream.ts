import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

export type Pieces = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const LONGEST_BOM = 3;

/** The stream form of `decode`. UTF-16 with a byte order mark comes out as UTF-8, and any other bytes as they are. */
export async function* asUtf8(pieces: Pieces): AsyncGenerator<Uint8Array> {
  let opening: Uint8Array | undefined = new Uint8Array();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (let piece of pieces) {
    if (opening) {
      opening = piece = Buffer.concat([opening, piece]);
      if (piece.length < LONGEST_BOM) continue;
      opening = undefined;
      const encoding = getBOMEncoding(piece);
      if (encoding && encoding !== "utf-8") decoder = new TextDecoder(encoding);
    }
    yield decoder ? Buffer.from(decoder.decode(piece, { stream: true })) : piece;
  }
  yield opening ?? Buffer.from(decoder?.decode() ?? "");
}
