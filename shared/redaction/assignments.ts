import type { Secret } from "./secret.ts";

/** The end of a name that may hold a secret, then an operator, a space after an option, or a verb. */
const NAMED =
  /(pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)(?:[_-]?(?:value|base|id|prod|dev|test|old|new|\d{1,2}))?(?:(\\?["']?\]?[ \t]{0,32}(?::=|=>|=(?![=~])|:(?!:)|>)[ \t]{0,32})|( (?:for [\w.@ -]{1,40}? )?(?:is|was|(?:is )?set to):? )|( ))/gi;
const NAME_START = /[\w.-]{0,64}$/;
const QUOTED = /(\\?["'`])((?:(?!\1)(?:\\.|[^\\\r\n])){1,4096})\1/y;
const BARE = /["']?([^ \t\r\n"'`]{1,4096})/y;

const PASSWORD_NAME =
  /(?:pass(?:word|wd|phrase)|(?:^|[_.-])pass|[_.-]pwd|secret)[^a-z]*(?:value|prod|dev|test|old|new)?$/i;
const KEY_NAME =
  /(?:api|access|secret|private|auth|signing|encryption|license|master|client|account|app|session|service)[_. -]?key/i;
const PLACEHOLDER = /^(?:\$[{(]|\$[A-Za-z_]+$|\{\{|%[s(]|<.*>$|\*+$|\.{3}|\[REDACTED|\{\w*\}$)/;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|string|str|number|int|bool(?:ean)?|bytes|any|unknown|await|new|this|self|function|async|typeof|required|optional|missing|invalid|expired|incorrect|empty|not)$/i;
/** A call, an index, a generic, a member of something, or the start of a literal. */
const EXPRESSION =
  /^(?:[[({<!&*$@:-][^\d]*$|[[({]|[A-Za-z_$][\w$.?:]*[([<]|[A-Za-z_$]+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]{0,30})+$)/;
const HASH_OR_UUID = /^(?:[0-9a-f]{7,64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/i;

type Strength = "password" | "token" | "weak";

interface Assignment {
  /** Up to 80 characters of the line before the name. */
  lead: string;
  name: string;
  link: string;
  value: string;
  isQuoted: boolean;
  /** Followed by `,`, `;` or a closing bracket. */
  isListed: boolean;
}

function strengthOf({ lead, name }: Assignment): Strength {
  if (PASSWORD_NAME.test(name) && name !== "PASS" && name !== "pass") return "password";
  if (/^pwd$/i.test(name) && /;\s*$/.test(lead)) return "password";
  return /token|credential|secret|passw/i.test(name) || KEY_NAME.test(lead.slice(-12) + name) ? "token" : "weak";
}

const looksRandom = (value: string): boolean => /^[\w+/=-]{16,}$/.test(value) && /\d[A-Za-z]+\d/.test(value);
const isEnvStyle = ({ name, link }: Assignment): boolean => link === "=" && name === name.toUpperCase();

/** An unquoted run of letters is a variable in code, and a password in a config file. */
function isVariable(assignment: Assignment): boolean {
  const { lead, name, link, value, isListed } = assignment;
  if (!/^[A-Za-z_]+$/.test(value) || isEnvStyle(assignment)) return false;
  const isSpacedInCode = /^[ \t]+:?=/.test(link) && (lead !== "" || name.includes("."));
  return isListed || isSpacedInCode || /passw|secret$|token$|key$/i.test(value);
}

function isSecret(assignment: Assignment): boolean {
  const { name, link, value, isQuoted } = assignment;
  if (PLACEHOLDER.test(value) || KEYWORD.test(value)) return false;
  if (!isQuoted && (EXPRESSION.test(value) || isVariable(assignment))) return false;

  const strength = strengthOf(assignment);
  if (strength === "weak") {
    return /key$/i.test(name) && looksRandom(value) && (!HASH_OR_UUID.test(value) || /_KEY$/.test(name));
  }
  // "The password is wrong" states no password.
  if (/[a-z]/i.test(link) && !isQuoted) return value.length >= 6 && /[\d!@#$%^&*+=]|[a-z][A-Z]/.test(value);
  if (strength === "password") return value.length >= 3;
  const isWord = /^[A-Za-z]{1,15}$/.test(value) && !isEnvStyle(assignment);
  return value.length >= 6 && !isWord && !/^\d{1,9}$/.test(value) && !value.includes(" ");
}

function valueAt(text: string, at: number, lead: string, link: string) {
  QUOTED.lastIndex = BARE.lastIndex = at;
  const [, quote, quoted] = QUOTED.exec(text) ?? [];
  if (quote && quoted) return { start: at + quote.length, value: quoted, isQuoted: true, isListed: false };
  const [whole = "", run = ""] = BARE.exec(text) ?? [];
  // A query string, a connection string and an element each have their own end.
  const stop = link === ">" ? /</ : /[?&]$/.test(lead) ? /[&#]/ : /;$/.test(lead) ? /;/ : /\\[nr]/;
  const [bare = ""] = run.split(stop, 1);
  let end = bare.length;
  while (end > 0 && ",;)}].".includes(bare[end - 1]!)) end--;
  return {
    start: at + whole.length - run.length,
    value: bare.slice(0, end),
    isQuoted: false,
    isListed: /[,;)}\]]/.test(bare.slice(end)),
  };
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
    const prefix = NAME_START.exec(line.slice(-64))![0];
    const name = prefix + whole.slice(0, -link.length);
    const lead = line.slice(0, line.length - prefix.length);
    if ((space && !name.startsWith("--")) || (link.trim() === ">" && !lead.endsWith("<"))) continue;

    const { start, ...found } = valueAt(text, index + whole.length, lead, link);
    if (!found.value || !isSecret({ lead, name, link, ...found })) continue;
    searchedTo = start + found.value.length;
    secrets.push({ start, end: searchedTo, kind: kindOf(name) });
  }
  return secrets;
}
