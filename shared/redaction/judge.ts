/** A name that may hold a secret, with the value that it is given. */
export interface Assignment {
  /** The end of the line before the name. */
  lead: string;
  name: string;
  /** What joins the two: an operator, a verb, or only space. */
  link: string;
  value: string;
  isQuoted: boolean;
  /** The start of what follows the value. */
  after: string;
}

const STAGE = String.raw`(?:[_-]?(?:value|base|prod(?:uction)?|staging|dev|test|ci|old|new|admin|primary|r[ow]|\d{1,2}))?$`;
const PASSWORD_NAME = new RegExp(`(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd?)|secret)${STAGE}`, "i");
const TOKEN_NAME = new RegExp(
  `(?:token|credentials?|(?:api|access|secret|private|auth|signing|encryption|license|master|client|account|app|session|service|subscription)[_. -]?keys?(?:_?id)?)${STAGE}`,
  "i",
);
const PLACEHOLDER = /^(?:\$[{(]|\$[A-Za-z_]+$|\{\{|%[s(]|<.*>$|\*+$|\.{3}|\[REDACTED|\{\w*\}$)/;
/** A colour, a version, the name of a variable, or the label of a field. */
const OTHER_THING =
  /^(?:#[\dA-Fa-f]{6}|[~^>=]*\d+\.\d+\.[\dx]+(?:-[\w.]+)?|(?:[A-Z]+_)+(?:KEY|ID|TOKEN|SECRET|PASSWORD)|Password|[A-Z][a-z]+ [a-z ]*password[a-z ?.]*)$/;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|string|str|number|int|bool(?:ean)?|bytes|any|unknown|await|new|this|self|function|async|typeof|required|optional|missing|invalid|expired|incorrect|empty|not|failed|passed|same-origin|E[A-Z]{4,12}(?<=ED|ENT|ES|OUT|SET))$/i;
/** A call, an index, a generic, a member of something, a short name in minified code, or the start of a literal. */
const EXPRESSION =
  /^(?:[<!&*$@:+-][^\d]*$|[[({]|[A-Za-z_$][\w$.?:#]*[([<]|[\w$]{1,2}(?:\.\w+)?[,;|)}]|[A-Za-z_$]+(?:(?:[?!]?\.#?|::|->)[A-Za-z_$][\w$]{0,40})+$)/;
const LOOKUP = /^(?:os|process|env|settings|config)\.|^[\w.]+[([](?:$|[\w.]+$)/;
const COMMIT_OR_UUID = /^(?:[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/i;
/** Letters, and the numbers that names in code do have, as in `Uint8Array`. */
const IDENTIFIER = /^(?:[A-Za-z_]|(?<=[a-z])(?:8|16|32|64|256|25519)\.?(?=[A-Z_]))+$/;
/** The end of an argument or a member, or the rest of a type. */
const CODE_FOLLOWS = /^(?:[,;)}\]]| [}|?]| = )/;

/** Whether a long run has digits scattered among its letters, as generated keys do and names do not. */
const looksRandom = (value: string): boolean =>
  (value.match(/[A-Za-z0-9+/]{16,}/g) ?? []).some(
    (run) => /\d[A-Za-z]+\d+[A-Za-z]+\d/.test(run) && !/[a-z]{3}\/[a-z]{3}/.test(run),
  );

export const isEnvStyle = ({ name, link }: Pick<Assignment, "name" | "link">): boolean =>
  link === "=" && name === name.toUpperCase();

/** An unquoted word is a variable in code, and a password in a config file or a log. */
function isVariable({ lead, name, link, value, after }: Assignment, isPassword: boolean): boolean {
  if (!IDENTIFIER.test(value)) return false;
  if (name.toLowerCase().endsWith(value.toLowerCase())) return true;
  if (/[ \t]:?=/.test(link) && (lead !== "" || name.includes("."))) return true;
  if (link !== "=") return CODE_FOLLOWS.test(after) || (!isPassword && /[a-z](?:Token|Key|Credentials?)$/.test(value));
  return CODE_FOLLOWS.test(after) && !lead.endsWith(";") && /^(?:pass|pw)|[a-z]{2}(?:_|[A-Z][a-z])/.test(value);
}

/** As in "cannot read secret: permission denied" and "password: The one to log in with". */
const isProse = ({ lead, link, value, after }: Assignment): boolean =>
  link.includes(":") &&
  /^ (?:[a-z]+\b(?![:=])|\d)/.test(after) &&
  (/\w/.test(lead) ? /^[A-Za-z][a-z]*$/ : /^(?:[A-Z][a-z]*|the|an?|your)$/).test(value);

function isCode(assignment: Assignment, isPassword: boolean): boolean {
  const { value } = assignment;
  if (isEnvStyle(assignment)) return LOOKUP.test(value) && !looksRandom(value);
  return (EXPRESSION.test(value) && !looksRandom(value)) || isVariable(assignment, isPassword) || isProse(assignment);
}

/** Whether a value is a secret, and not code, a placeholder or prose. */
export function isSecret(assignment: Assignment): boolean {
  const { lead, name, link, value, isQuoted } = assignment;
  const isPassword =
    (PASSWORD_NAME.test(name) && !/^\d{1,3}$/.test(value) && !lead.endsWith("/etc/")) ||
    (/^pwd$/i.test(name) && /;\s*$/.test(lead));
  const isToken = TOKEN_NAME.test(lead.slice(-12) + name) && !/expected $/i.test(lead);
  const isSpelledOut = name.startsWith("--") || (isPassword && /^[A-Z_]+$/.test(name) && (isQuoted || lead === "ENV "));
  // With a doubtful name or link, only the value's own look can make it a secret.
  if (!(isPassword || isToken) || (/^[\s,"']+$/.test(link) && !isSpelledOut)) {
    const isHash = COMMIT_OR_UUID.test(value) || (/^[0-9a-f]+$/.test(value) && !/_KEY$|secret|token|api/i.test(name));
    return /^[\w+/=%.-]+$/.test(value) && !isHash && looksRandom(value) && !/public/i.test(name);
  }
  if (PLACEHOLDER.test(value) || KEYWORD.test(value) || OTHER_THING.test(value)) return false;
  if (!isQuoted && isCode(assignment, isPassword)) return false;

  // "The password is wrong" states no password.
  if (/^ (?:for|is|was|set)/i.test(link) && !isQuoted)
    return value.length >= 6 && /[\d!@#$%^&*+=]|[a-z][A-Z]/.test(value);
  if (isPassword) return value.length >= 3;
  const isWord = /^[A-Za-z]{1,15}$/.test(value) && !isEnvStyle(assignment);
  return value.length >= 6 && !isWord && !/^\d{1,9}$/.test(value) && !value.includes(" ");
}
