import { isEnvStyle, isSecret } from "./judge.ts";
import type { Secret } from "./secret.ts";

const QUOTE = String.raw`\\?["']?`;
const SPACE = String.raw`[ \t]{0,32}`;
const LINKS = [
  // The value of a pair, as in Kubernetes and XML.
  String.raw`${QUOTE},?\s{1,64}${QUOTE}value${QUOTE}${SPACE}[:=]${SPACE}`,
  `${QUOTE},${QUOTE}value${QUOTE}:`,
  // A declaration with a type, and YAML's block on the next line.
  String.raw`\??: ?\w{1,20} = `,
  String.raw`: [|>][+-]?\r?\n${SPACE}`,
  String.raw`${QUOTE}\]?${SPACE}(?::=|=>|=(?![=~])|:(?!:)|>|\|\||\?\?)${SPACE}`,
  String.raw` (?:for [\w.@ -]{1,40}? )?(?:is|was|(?:is )?set to):? `,
  String.raw`["'], ?(?=["'])|[ \t]{1,32}`,
];
/** The end of a name that may hold a secret, then what links it to a value. */
const NAMED = new RegExp(
  String.raw`(?:pass|pwd?|secret|token|key|credential|auth(?![a-z]))[\w-]{0,24}(${LINKS.join("|")})`,
  "gi",
);
const NAME_CHARACTER = /[\w.-]/;

/** A value is judged by its start, so that a line of a thousand names is not read a thousand times. */
const LENGTHS = { judged: 160, masked: 4096 };
const valuePatterns = (length: number) => ({
  quoted: new RegExp(String.raw`(?:[bfru[](?=["']))?(\\?["'\x60])((?:(?!\1)(?:\\.|[^\\\r\n])){1,${length}})\1`, "y"),
  bare: new RegExp(String.raw`(?:\\?["'])?([^ \t\r\n"'\x60]{1,${length}})`, "y"),
});
const [START, WHOLE] = [valuePatterns(LENGTHS.judged), valuePatterns(LENGTHS.masked)];

function valueAt(text: string, at: number, lead: string, link: string, patterns: typeof START) {
  patterns.quoted.lastIndex = patterns.bare.lastIndex = at;
  const [literal = "", quote, quoted] = patterns.quoted.exec(text) ?? [];
  if (quote && quoted)
    return { start: at + literal.length - quote.length - quoted.length, value: quoted, isQuoted: true };
  const [whole = "", run = ""] = patterns.bare.exec(text) ?? [];
  // A query string, a connection string and an element each have their own end.
  const stop = link === ">" ? /</ : /[?&]$/.test(lead) ? /[&#]/ : /;$/.test(lead) ? /;/ : /\\[nr]/;
  const [bare = ""] = run.split(stop, 1);
  let end = bare.length;
  while (end > 0 && ",;)}].:".includes(bare[end - 1]!)) end--;
  return { start: at + whole.length - run.length, value: bare.slice(0, end), isQuoted: false };
}

const REST_OF_WORD = /(?:'[^\s'"]{1,200})?/y;
const REST_OF_LINE = /(?:(?: [\w!@$%^&*.'-]{1,40}){1,12}(?=\r?\n|$| #))?/y;

function kindOf(name: string): string {
  if (/aws.?secret|secret.?access.?key/i.test(name)) return "aws-secret-key";
  return /pass|pw/i.test(name) ? "password" : (/secret|token/i.exec(name)?.[0].toLowerCase() ?? "key");
}

/** Values that are secret because of what they are called: `API_KEY=…`, `"password": "…"`, "the token is …". */
export function findByName(text: string): Secret[] {
  const secrets: Secret[] = [];
  let searchedTo = 0;
  for (const { 0: whole, 1: link = "", index } of text.matchAll(NAMED)) {
    if (index < searchedTo) continue;
    const before = text.slice(Math.max(0, index - 80), index);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    let nameStart = line.length;
    while (NAME_CHARACTER.test(line[nameStart - 1] ?? "")) nameStart--;
    const name = line.slice(nameStart) + whole.slice(0, -link.length);
    const lead = line.slice(0, nameStart);
    if (link.endsWith(">") && !link.endsWith("=>") && !lead.endsWith("<")) continue;
    // One part of a path with colons, such as an AWS resource name.
    if (link === ":" && lead.endsWith(":") && /^[a-z]+$/.test(name)) continue;

    const read = (patterns: typeof START) => valueAt(text, index + whole.length, lead, link, patterns);
    const found = read(START);
    const after = text.slice(found.start + found.value.length, found.start + found.value.length + 24);
    if (!found.value || !isSecret({ lead, name, link, after, ...found })) continue;
    const { start, value, isQuoted } = read(WHOLE);
    // In a file of settings, the value is the rest of the line.
    const isSetting = !isQuoted && /^[ \t-]*$/.test(lead) && (link === ": " || isEnvStyle({ name, link }));
    const rest = link === "=" ? REST_OF_WORD : REST_OF_LINE;
    rest.lastIndex = start + value.length;
    searchedTo = start + value.length + (isSetting ? rest.exec(text)![0].length : 0);
    secrets.push({ start, end: searchedTo, kind: kindOf(name) });
  }
  return secrets;
}
