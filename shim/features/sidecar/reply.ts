import { formatBytes } from "../../../shared/limits.ts";
import { SIDECAR_LIMITS } from "./limits.ts";

/** The longest start of `text` that fits in `bytes` of UTF-8. */
export const headWithin = (text: string, bytes: number): string =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);

/** Every reply passes through here, so that no way of reading the sidecar can flood the conversation. */
export function capReply(text: string): string {
  const { replyBytes, replyLines } = SIDECAR_LIMITS;
  const lines = text.split("\n", replyLines + 1);
  if (lines.length <= replyLines && Buffer.byteLength(text) <= replyBytes) return text;
  const note = `[Cut at ${formatBytes(replyBytes)} or ${replyLines} lines. Ask for less, or use context_export.]`;
  return `${headWithin(lines.slice(0, replyLines - 1).join("\n"), replyBytes - note.length - 1)}\n${note}`;
}
