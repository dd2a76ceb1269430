import { MiB } from "./limits.ts";

/** Small enough for several publishers' uploads to fit in the Worker's memory together. */
const BATCH_BYTES = 4 * MiB;

export function inBatches<T>(
  items: T[],
  maxItems: number,
  bytesOf: (item: T) => number = () => 0,
  maxBytes = BATCH_BYTES,
): T[][] {
  const batches: T[][] = [];
  let bytes = 0;
  for (const item of items) {
    const last = batches.at(-1);
    bytes += bytesOf(item);
    if (last && last.length < maxItems && bytes <= maxBytes) {
      last.push(item);
    } else {
      batches.push([item]);
      bytes = bytesOf(item);
    }
  }
  return batches;
}
