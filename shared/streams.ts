import { formatBytes } from "./limits.ts";

/** A reply's bytes. It stops reading as soon as they pass the limit. */
export async function readWithin({ body }: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`its reply is over the limit of ${formatBytes(maxBytes)}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
