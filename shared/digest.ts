import { createHash } from "node:crypto";

export const sha256 = (data: Uint8Array | string): string => createHash("sha256").update(data).digest("hex");

/** Enough of a digest to name a file or a folder. */
export const shortHash = (text: string): string => sha256(text).slice(0, 16);
