import { statSync } from "node:fs";
import { formatBytes } from "../../../shared/limits.ts";
import { plural } from "../../../shared/text.ts";
import { readText } from "../../lib/files.ts";
import type { Settings } from "../../settings/schema.ts";
import { readable } from "./readable.ts";
import { countLineBreaks } from "./store/chunker.ts";

/** The limit that an output passes, in words, or nothing if it may stay in the conversation. */
export function limitPassed(
  tool: string,
  output: { file?: string; texts: string[] },
  settings: Settings,
): string | undefined {
  const kind = tool.startsWith("mcp__") ? "mcp" : "capture";
  const [maxBytes, maxLines] = [settings[`sidecar.${kind}MaxBytes`], settings[`sidecar.${kind}MaxLines`]];
  const { file, texts } = output;
  // Even UTF-16 only halves as UTF-8, so a huge output is known for one without being read.
  const size = file ? statSync(file).size : texts.reduce((total, { length }) => total + length, 0);
  if (size > 2 * maxBytes) return formatBytes(maxBytes);

  const text = readable(file ? readText(file) : texts.join("\n"));
  if (Buffer.byteLength(text) > maxBytes) return formatBytes(maxBytes);
  return countLineBreaks(text) + (text.endsWith("\n") ? 0 : 1) > maxLines ? plural(maxLines, "line") : undefined;
}
