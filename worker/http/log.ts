import { isFromPlatform } from "../cloudflare.ts";

/** What is logged of a surprise. Cloudflare keeps logs, and a parser's message quotes its input, which may be a prompt or a key. */
export function logEntryOf(error: unknown): string {
  if (!(error instanceof Error)) return `A ${typeof error} was thrown`;
  const { name, message, stack = "" } = error;
  const frames = stack
    .replace(message, "")
    .split("\n")
    .filter((line) => /^\s+at /.test(line));
  return [isFromPlatform(error) ? `${name}: ${message}` : name, ...frames].join("\n");
}
