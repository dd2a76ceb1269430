import { isSecret } from "./judge.ts";
import type { Secret } from "./secret.ts";

/** The end of a name that may hold a secret, then an operator, a space after an option, or a verb. */
const NAMED =
  /(pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)(?:[_-]?(?:value|base|id|prod|dev|test|old|new|\d{1,2}))?(?:(\\?["']?\]?[ \t]{0,32}(?::=|=>|=(?![=~])|:(?!:)|>)[ \t]{0,32})|( (?:for [\w.@ -]{1,40}? )?(?:is|was|(?:is )?set to):? )|( ))/gi;
const NAME_CHARACTER = /[\w.-]/;

/** A value is judged by its start, so that a line of a thousand names is not read a thousand times. */
const LENGTHS = { judged: 160, masked: 4096 };
const valuePatterns = (length: number) => ({
  quoted: new RegExp(String.raw`(\\?["'\x60])((?:(?!\1)(?:\\.|[^\\\r\n])){1,${length}})\1`, "y"),
  bare: new RegExp(String.raw`(?:\\?["'])?([^ \t\r\n"'\x60]{1,${length}})`, "y"),
});
const [START, WHOLE] = [valuePatterns(LENGTHS.judged), valuePatterns(LENGTHS.masked)];

function valueAt(text: string, at: number, lead: string, link: string, patterns: typeof START) {
  patterns.quoted.lastIndex = patterns.bare.lastIndex = at;
  const [, quote, quoted] = patterns.quoted.exec(text) ?? [];
  if (quote && quoted) return { start: at + quote.length, value: quoted, isQuoted: true };
  const [whole = "", run = ""] = patterns.bare.exec(text) ?? [];
  // A query string, a connection string and an element each have their own end.
  const stop = link === ">" ? /</ : /[?&]$/.test(lead) ? /[&#]/ : /;$/.test(lead) ? /;/ : /\\[nr]/;
  const [bare = ""] = run.split(stop, 1);
  let end = bare.length;
  while (end > 0 && ",;)}].:".includes(bare[end - 1]!)) end--;
  return { start: at + whole.length - run.length, value: bare.slice(0, end), isQuoted: false };
}

function kindOf(name: string): string {
  if (/aws.?secret|secret.?access.?key/i.test(name)) return "aws-secret-key";
  return /pass|pwd/i.test(name) ? "password" : (/secret|token/i.exec(name)?.[0].toLowerCase() ?? "key");
}

/** Values that are secret because of what they are called: `API_KEY=…`, `"password": "…"`, "the token is …". */
export function findByName(text: string): Secret[] {
  const secrets: Secret[] = [];
  let searchedTo = 0;
  for (const { 0: whole, 2: operator, 3: verb, 4: space, index } of text.matchAll(NAMED)) {
    if (index < searchedTo) continue;
    const link = operator ?? verb ?? space ?? "";
    const before = text.slice(Math.max(0, index - 80), index);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    if (space && !line.includes("--")) continue;
    let nameStart = line.length;
    while (NAME_CHARACTER.test(line[nameStart - 1] ?? "")) nameStart--;
    const name = line.slice(nameStart) + whole.slice(0, -link.length);
    const lead = line.slice(0, nameStart);
    if ((space && !name.startsWith("--")) || (link.trim() === ">" && !lead.endsWith("<"))) continue;
    // One part of a path with colons, such as an AWS resource name.
    if (link === ":" && lead.endsWith(":") && /^[a-z]+$/.test(name)) continue;

    const read = (patterns: typeof START) => valueAt(text, index + whole.length, lead, link, patterns);
    const found = read(START);
    const after = text.slice(found.start + found.value.length, found.start + found.value.length + 24);
    if (!found.value || !isSecret({ lead, name, link, after, ...found })) continue;
    const { start, value } = read(WHOLE);
    searchedTo = start + value.length;
    secrets.push({ start, end: searchedTo, kind: kindOf(name) });
  }
  return secrets;
}
