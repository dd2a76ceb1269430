/** A name that may hold a secret, with the value that it is given. */
export interface Assignment {
  /** The end of the line before the name. */
  lead: string;
  name: string;
  /** What joins the two: an operator, a verb, or the space after an option. */
  link: string;
  value: string;
  isQuoted: boolean;
  /** The start of what follows the value. */
  after: string;
}

const PASSWORD_NAME =
  /(?:pass(?:word|wd|phrase)|(?:^|[_.-])pass|[_.-]pwd|secret)[^a-z]*(?:value|prod|dev|test|old|new)?$/i;
const KEY_NAME =
  /(?:api|access|secret|private|auth|signing|encryption|license|master|client|account|app|session|service)[_. -]?key/i;
const PLACEHOLDER = /^(?:\$[{(]|\$[A-Za-z_]+$|\{\{|%[s(]|<.*>$|\*+$|\.{3}|\[REDACTED|\{\w*\}$|#[\dA-Fa-f]{6}$)/;
const VARIABLE_NAME = /^(?:[A-Z]+_)+(?:KEY|ID|TOKEN|SECRET|PASSWORD)$/;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|string|str|number|int|bool(?:ean)?|bytes|any|unknown|await|new|this|self|function|async|typeof|required|optional|missing|invalid|expired|incorrect|empty|not)$/i;
/** A call, an index, a generic, a member of something, or the start of a literal. */
const EXPRESSION =
  /^(?:[<!&*$@:+-][^\d]*$|[[({]|[A-Za-z_$][\w$.?:#]*[([<]|[A-Za-z_$]+(?:(?:[?!]?\.#?|::|->)[A-Za-z_$][\w$]{0,40})+$)/;
const HASH_OR_UUID = /^(?:[0-9a-f]{7,64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/i;
/** Letters, and the numbers that names in code do have, as in `Uint8Array`. */
const IDENTIFIER = /^(?:[A-Za-z_]|(?<=[a-z])(?:8|16|32|64|256|25519)\.?(?=[A-Z_]))+$/;
/** The end of an argument or a member, or the rest of a type. */
const CODE_FOLLOWS = /^(?:[,;)}\]]| [}|?]| = )/;

type Strength = "password" | "token" | "weak";

function strengthOf({ lead, name }: Assignment): Strength {
  if (PASSWORD_NAME.test(name) && name !== "PASS" && name !== "pass") return "password";
  if (/^pwd$/i.test(name) && /;\s*$/.test(lead)) return "password";
  return /token|credential|secret|passw/i.test(name) || KEY_NAME.test(lead.slice(-12) + name) ? "token" : "weak";
}

const looksRandom = (value: string): boolean => /^[\w+/=-]{16,}$/.test(value) && /\d[A-Za-z]+\d/.test(value);
const isEnvStyle = ({ name, link }: Assignment): boolean => link === "=" && name === name.toUpperCase();

/** An unquoted word is a variable in code, and a password in a config file or a log. */
function isVariable(assignment: Assignment, strength: Strength): boolean {
  const { lead, name, link, value, after } = assignment;
  if (!IDENTIFIER.test(value) || isEnvStyle(assignment)) return false;
  if (name.toLowerCase().endsWith(value.toLowerCase())) return true;
  if (/[ \t]:?=/.test(link) && (lead !== "" || name.includes("."))) return true;
  const isCompound = /[a-z]{2}(?:_|[A-Z][a-z])/.test(value);
  if (link === "=")
    return CODE_FOLLOWS.test(after) && !lead.endsWith(";") && (isCompound || /^(?:pass|pw)/.test(value));
  return CODE_FOLLOWS.test(after) || (strength === "token" && /[a-z](?:Token|Key|Credentials?)$/.test(value));
}

/** As in documentation: "password: The password to log in with". */
const startsSentence = ({ link, value, after }: Assignment): boolean =>
  link.includes(":") && /^(?:[A-Z][a-z]*|the|an?|your)$/.test(value) && /^ [a-z]+ [a-z]/.test(after);

/** Whether a value is a secret, and not code, a placeholder or prose. */
export function isSecret(assignment: Assignment): boolean {
  const { name, link, value, isQuoted } = assignment;
  const strength = strengthOf(assignment);
  if (strength === "weak") {
    return /key$/i.test(name) && looksRandom(value) && (!HASH_OR_UUID.test(value) || /_KEY$/.test(name));
  }
  if (PLACEHOLDER.test(value) || KEYWORD.test(value) || VARIABLE_NAME.test(value)) return false;
  if (!isQuoted && (EXPRESSION.test(value) || isVariable(assignment, strength) || startsSentence(assignment)))
    return false;

  // "The password is wrong" states no password.
  if (/[a-z]/i.test(link) && !isQuoted) return value.length >= 6 && /[\d!@#$%^&*+=]|[a-z][A-Z]/.test(value);
  if (strength === "password") return value.length >= 3;
  const isWord = /^[A-Za-z]{1,15}$/.test(value) && !isEnvStyle(assignment);
  return value.length >= 6 && !isWord && !/^\d{1,9}$/.test(value) && !value.includes(" ");
}
