import { KiB, MiB } from "../../../shared/limits.ts";

export const SIDECAR_LIMITS = {
  outputBytes: 256 * MiB,
  chunkBytes: 4 * KiB,
  previewBytes: 4 * KiB,
  replyBytes: 50 * KiB,
  replyLines: 2000,
  inputSummaryChars: 500,
  queryChars: 1000,
} as const;
