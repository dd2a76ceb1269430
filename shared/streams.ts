import { ByteWriter } from "./bytes.ts";
import { formatBytes } from "./limits.ts";

/** A reply's bytes, in a buffer of their own. It stops reading as soon as they pass the limit. */
export async function readWithin(
  { body }: { body: AsyncIterable<Uint8Array> | null },
  maxBytes: number,
): Promise<Buffer<ArrayBuffer>> {
  const bytes = new ByteWriter();
  for await (const chunk of body ?? []) {
    if (bytes.length + chunk.length > maxBytes)
      throw new Error(`its reply is over the limit of ${formatBytes(maxBytes)}`);
    bytes.write(chunk);
  }
  return bytes.finish();
}
