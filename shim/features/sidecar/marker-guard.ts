import { statSync } from "node:fs";
import { markersIn } from "../../../shared/redaction/redact.ts";
import { readText } from "../../lib/files.ts";

/** Text that a call has for one file: what it would write there, and what it expects to find. */
export interface FileChange {
  /** Absolute. Missing if the call names no file that can be told. */
  path?: string;
  text: string;
}

/** A file that cannot be read holds no marker. A pipe or a device is not opened. */
function textAt(path: string): string {
  try {
    return statSync(path).isFile() ? readText(path) : "";
  } catch {
    return "";
  }
}

/** Why some changes are refused, if one would put a marker of ours where the user has, or expects, the real value. */
export function refusalOf(changes: FileChange[], read = textAt): string | undefined {
  for (const { path, text } of changes) {
    const markers = new Set(markersIn(text));
    const held = markers.size > 0 && path ? read(path) : "";
    const marker = [...markers].find((one) => !held.includes(one));
    if (!marker) continue;
    return [
      `Nothing was changed: this has ${marker}, which ${path ?? "the file"} does not hold.`,
      "Sluice puts that marker in place of a secret in tool output, so writing it would lose the real value.",
      "Leave those lines as they are, read the file for its exact text, or copy the value with a shell command.",
      "If the marker itself is meant, as in a test, add it with a shell command.",
    ].join(" ");
  }
}
