// For work that goes through megabytes at a time. The collector would let tens of megabytes of dead buffers pile up.

/** Frees arrays now, and leaves them empty. Each must be the only user of its buffer. */
export function free(...arrays: { buffer: ArrayBuffer }[]): void {
  for (const { buffer } of arrays) buffer.transfer(0);
}

/** Bytes that are collected piece by piece, and leave no garbage as they grow. */
export class ByteWriter {
  length = 0;
  #bytes = Buffer.from(new ArrayBuffer(1024));

  write(piece: Uint8Array | string): void {
    const end = this.length + Buffer.byteLength(piece);
    if (end > this.#bytes.length) this.#bytes = Buffer.from(this.#bytes.buffer.transfer(Math.ceil(end * 1.5)));
    if (typeof piece === "string") this.#bytes.write(piece, this.length, end - this.length);
    else this.#bytes.set(piece, this.length);
    this.length = end;
  }

  /** What was written, in a buffer of its own. */
  finish(): Buffer<ArrayBuffer> {
    return Buffer.from(this.#bytes.buffer.transfer(this.length));
  }
}
