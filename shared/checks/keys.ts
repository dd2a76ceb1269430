import type { Finding } from "../api/checks.ts";
import { isUtf16 } from "../bad-bytes.ts";
import { decode } from "../decode.ts";
import type { SnapshotFile } from "../records/snapshot.ts";
import { findUnmistakableKeys } from "../redaction/key-formats.ts";
import { FINDINGS_PER_FILE, lineCounter } from "./text-files.ts";

export function keysIn(file: string, text: string): Finding[] {
  const lineAt = lineCounter(text);
  return findUnmistakableKeys(text)
    .filter(({ name }) => name !== undefined)
    .slice(0, FINDINGS_PER_FILE)
    .map(({ name, start }) => ({ check: "secret", file, line: lineAt(start), message: `This looks like ${name}` }));
}

/** Every key is ASCII, so without the zeros it shows in any encoding, even where the byte order mark is missing or wrong. */
function asciiOf(bytes: Uint8Array): string {
  const ascii = new Uint8Array(bytes.length);
  let length = 0;
  for (const byte of bytes) if (byte > 0) ascii[length++] = byte < 0x80 ? byte : 0x20;
  return decode(ascii.subarray(0, length));
}

/** Where files hold a credential. A finding never quotes it. */
export const findKeys = (files: readonly SnapshotFile[]): Finding[] =>
  files.flatMap(({ path, bytes }) => {
    const keys = keysIn(path, decode(bytes));
    return keys.length === 0 && (isUtf16(bytes) || bytes.includes(0)) ? keysIn(path, asciiOf(bytes)) : keys;
  });

export const describeKeys = (keys: Finding[]): string =>
  `${keys
    .slice(0, FINDINGS_PER_FILE)
    .map(({ file, line, message }) => `${file}:${line}: ${message}.`)
    .join(" ")} Take it out and rotate it, or publish with --allow-secrets if it is no secret.`;
