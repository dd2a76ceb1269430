// The little that is read of a client's own record of a session, where no event says it.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { parseJson, tryOr } from "../../lib/files.ts";

/** A file's text from a byte on. A file that cannot be read has none. */
export const textFrom = (path: string, start: number): string =>
  tryOr(() => {
    const file = openSync(path, "r");
    try {
      const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(file).size - Math.max(0, start)));
      return bytes.toString("utf8", 0, readSync(file, bytes, 0, bytes.length, Math.max(0, start)));
    } finally {
      closeSync(file);
    }
  }, "");

/** Quotes within a message are escaped, so no tool's output can pass for this. */
const REMOVAL = /"removeIds":\[|\{"\$rewindTo":/;

/** Gemini CLI has no event for a compression or a rewind, but records the messages that it takes out. */
export const hasRemovals = (path: string, start: number): boolean => REMOVAL.test(textFrom(path, start));

/** The text of the messages that Gemini CLI still holds, with the angle brackets that it escaped. */
export function textInView(path: string): string {
  let messages = new Map<string, string>();
  for (const line of textFrom(path, 0).split("\n")) {
    const { id, type, content, $patch, $rewindTo } = Object(parseJson(line));
    if (id) messages.set(id, type === "user" ? stringsIn(content).join("\n") : "");
    for (const removed of Object($patch).removeIds ?? []) messages.delete(removed);
    if (messages.has($rewindTo)) messages = new Map([...messages].slice(0, [...messages.keys()].indexOf($rewindTo)));
  }
  return [...messages.values()].join("\n").replaceAll("&lt;", "<").replaceAll("&gt;", ">");
}

const stringsIn = (value: unknown): string[] =>
  typeof value === "object" ? Object.values(value ?? {}).flatMap(stringsIn) : [String(value)];
