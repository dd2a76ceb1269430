import type { Finding } from "../api/checks.ts";
import { findByName } from "../redaction/assignments.ts";
import { findByFormat } from "../redaction/formats.ts";
import { isStandIn } from "../redaction/key-formats.ts";
import { keysIn } from "./keys.ts";
import { FINDINGS_PER_FILE, lineCounter } from "./text-files.ts";

const WORD = /[A-Z]?[a-z]{3,}|[A-Z]{4,}/g;
const TEMPLATE = /\s|\.\.\.|\{\{|\$\{|\$[A-Z_]{4}|<[a-z_-]{3,}>/;
/** A URL, a header or a command that may carry a secret with no name. Trying every format on every file is slow. */
const CARRIER = /:\/\/[^\s/:]{0,256}:[^\s@]{10,256}@|(?:Bearer|Basic) [\w+/=.-]{16}| (?:-u|--user) \S{1,64}:/;
const HAS_VOWEL = /[aeiouy]/i;

/** Skills are full of made-up values, and those are mostly words. */
function looksGenerated(value: string): boolean {
  if (value.length < 10 || TEMPLATE.test(value) || isStandIn(value)) return false;
  const inWords = (value.match(WORD) ?? []).filter((word) => HAS_VOWEL.test(word)).join("").length;
  return inWords < 0.6 * value.length && /[A-Za-z]/.test(value);
}

/** What redaction would take for a secret, if its value looks generated too. A finding never quotes it. */
export function findPasswords(file: string, text: string): Finding[] {
  const secrets = [...findByName(text), ...(CARRIER.test(text) ? findByFormat(text) : [])]
    .filter(({ start, end }) => looksGenerated(text.slice(start, end)))
    .sort((a, b) => a.start - b.start);
  if (secrets.length === 0) return [];
  const lineAt = lineCounter(text);
  const lines = new Set(secrets.map(({ start }) => lineAt(start)));
  for (const { line } of keysIn(file, text)) lines.delete(line);
  const message = "This looks like a real password or token; if it is, take it out and change it";
  return [...lines].slice(0, FINDINGS_PER_FILE).map((line) => ({ check: "password", file, line, message }));
}
