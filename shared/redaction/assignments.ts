import { type Assignment, isSecret } from "./judge.ts";
import { kindOf } from "./names.ts";
import { leadOf, type Secret } from "./secret.ts";
import { LENGTHS, valueAt, wholeValue } from "./values.ts";

const QUOTE = String.raw`\\?["']?`;
const SPACE = String.raw`[ \t]{0,256}`;
/** What `git diff`, `grep -n` and `cat -n` put before a line. */
export const LINE_PREFIX = String.raw`(?:(?:[\w./-]{1,200}[:-])?\d{1,7}[:-]| {0,8}\d{1,7}\t)`;
const LINKS = [
  // A declaration with a type, and YAML's block on the next line.
  String.raw`\??: ?[\w&]{1,20}\?? = `,
  String.raw`: [|>][+-]?\r?\n(?:${LINE_PREFIX}|[+-](?= ))?${SPACE}`,
  // A fallback is only ever a literal.
  String.raw`${QUOTE}[\])]?${SPACE}(?:\|\||\?\?)${SPACE}(?=["'])`,
  String.raw`(?:${QUOTE}\]?[ \t]{1,256}|\\?["']\]?)(?::=|=>)${SPACE}`,
  String.raw`${QUOTE}\]?${SPACE}(?:(?::=|=>|[?+]=)(?=[ "'])|=(?![=~]{1,2}[ "'])|:)${SPACE}`,
  String.raw`"?>(?:<!\[CDATA\[)?`,
  String.raw` (?:for [\w.@ -]{1,40}? )?(?:is|was|(?:is )?set to):? `,
  String.raw`["'], ?(?=["'])|[ \t]{1,256}`,
];
/** The end of a name that may hold a secret, then what links it to a value. */
const NAMED = new RegExp(
  String.raw`(?:pass|pwd?|secret|token|key|credential|auth(?![a-z])|dockerc)[\w-]{0,24}(${LINKS.join("|")})`,
  "gi",
);
const NAME_CHARACTER = /[\w.-]/;

const REST_OF_LINE = /(?:(?: [\w!@$%^&*.'-]{1,40}){1,12}(?=\r?\n|$| #))?/y;
/** What leads from the old value to the new in a plan or a diff. */
const ARROW = /(?:(?<=\(sensitive) value\))? (?:->|=>|→|\xe2\x86\x92) /y;

function lengthAt(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0].length ?? 0;
}

/** The secrets among the value at `at` and the one that replaces it. */
export function secretsAt(text: string, at: number, named: Pick<Assignment, "lead" | "name" | "link">): Secret[] {
  const { lead, name, link } = named;
  const secrets: Secret[] = [];
  for (let from = at, isOld = true; ; isOld = false) {
    let found = valueAt(text, from, lead);
    const valueEnd = found.start + found.value.length;
    const after = text.slice(valueEnd, valueEnd + 24);
    const value = found.value.slice(0, LENGTHS.judged);
    if (value && isSecret({ lead, name, link, after, value, isQuoted: found.isQuoted })) {
      found = wholeValue(text, from, lead, found);
      // In a file of settings, the value is the rest of the line.
      const isSetting = !found.isQuoted && /^[ \t+-]*$/.test(lead) && /^(?:: | = )$/.test(link);
      const rest = isSetting && !lengthAt(ARROW, text, found.next) ? lengthAt(REST_OF_LINE, text, found.next) : 0;
      secrets.push({ start: found.start, end: found.start + found.value.length + rest, kind: kindOf(name) });
    }
    const arrow = isOld ? lengthAt(ARROW, text, found.next) : 0;
    if (!arrow) return secrets;
    from = found.next + arrow;
  }
}

/** Where a name only seems to be given a value. */
function isCoincidence(lead: string, name: string, link: string): boolean {
  const isElement = /(?:^|[\s>"'])<(?:\w+:)?$/.test(lead) || /<\w+ \w+="$/.test(lead);
  if (/^"?>/.test(link)) return !isElement;
  // One part of a path with colons, such as an AWS resource name.
  if (link === ":" && lead.endsWith(":") && /^[a-z]+$/.test(name)) return true;
  // A marker, or the rest of a word that one has cut.
  if (/\[REDACTED:(?:[a-z-]+\])?$/.test(lead)) return true;
  // The first of two choices, or a `case`.
  return /(?:\? ?|\bcase ?)(?:["'][\w ]*)?$/.test(lead) && /^["']:|^["']? :/.test(link);
}

/** Values that are secret because of what they are called: `API_KEY=…`, `"password": "…"`, "the token is …". */
export function findByName(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: whole, 1: link = "", index } of text.matchAll(NAMED)) {
    if (index < (secrets.at(-1)?.end ?? 0)) continue;
    const line = leadOf(text, index);
    let nameStart = line.length;
    while (NAME_CHARACTER.test(line[nameStart - 1] ?? "")) nameStart--;
    const name = line.slice(nameStart) + whole.slice(0, -link.length);
    const lead = line.slice(0, nameStart);
    if (!isCoincidence(lead, name, link)) secrets.push(...secretsAt(text, index + whole.length, { lead, name, link }));
  }
  return secrets;
}
