import { foldName } from "./names.ts";

/** A lone letter with the signs that make it a name: C++, C#, F#. */
const SIGNED = /(?<![\p{L}\p{M}\p{N}])([a-z](?:\+\+|#))/iu;

/**
 * The one spelling of a tag. It is folded as a name is, but for the signs that tell languages apart.
 *
 * @example ["#Web", "C++", "C# tests"].map(foldTag) // ["web", "c++", "c#-tests"]
 */
export function foldTag(text: string): string {
  if (!/[+#]/.test(text)) return foldName(text);
  const parts = text.split(SIGNED).map((part, at) => (at % 2 ? part.toLowerCase() : foldName(part)));
  return parts.filter(Boolean).join("-");
}
