import { isBasicCredential, isExpression, isPlaceholder, isWordy, looksRandom } from "./looks.ts";
import { meaningOf } from "./names.ts";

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

/** A colour, a version, the name of a variable, or only punctuation. */
const OTHER_THING =
  /^(?:#[\dA-Fa-f]{6}|[~^>=]*\d+\.\d+\.[\dx]+(?:-[\w.]+)?|(?:[A-Z]+_)+(?:KEY|ID|TOKEN|SECRET|PASSWORD|VALUE|URL|HERE)|(?:before|after)\{.*|[^\w\x80-\uffff]{1,5})$/;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|void|yes|no|string|str|number|int|bool(?:ean)?|bytes|any|unknown|await|new|return|this|self|function|async|typeof|required|optional|missing|invalid|expired|incorrect|empty|not|failed|passed|must|and|or|to|is|option|flag|same-origin|E[A-Z]{4,12}(?<=ED|ENT|ES|OUT|SET))(?:[?!]|\[\])?$/i;
const TYPE = /^[A-Z][A-Za-z]+(?:Str|String|Bytes|Type|Field|Provider|Credentials?)\??$/;
const LOOKUP = /^(?:os|process|env|settings|config)\.|^[\w.]+[([](?:$|[\w.]+[)\]]?$)|^\w+\.[\w.]+,\w/;
const COMMIT_OR_UUID = /^(?:[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/i;
/** Letters, and the numbers that names in code do have, as in `Uint8Array`. */
const IDENTIFIER = /^(?:[A-Za-z_]|(?<=[A-Za-z])(?:8|16|32|64|256|509|25519)\.?(?=[A-Z_]))+$/;
/** The end of an argument or a member, or the rest of a type. */
const CODE_FOLLOWS = /^(?:[,;)}\]]| [}|?]| = |\r?\n\s*\})/;
const DECLARES = /\b(?:const|let|var|val|readonly|private|public|protected|final) $/;
const SIGN_OF_CODE = /\)[{;,.?]|[;)]\}|=>|&&|\|\||[!=]==|\(\)|\]=|\bthis\.|\b(?:const|let|var|return|function)\b/g;

const isEnvStyle = ({ name, link }: Pick<Assignment, "name" | "link">): boolean =>
  link === "=" && name === name.toUpperCase();

/** In a program a password has quotes, whatever the names look like. */
function isInProgram({ lead, name, link, value, after }: Assignment): boolean {
  if (/^\d+$/.test(value)) return false;
  if (DECLARES.test(lead) || /^(?:this|self|exports)\./.test(name)) return true;
  if (link.includes("=>")) return /^[ =>]+$/.test(link) && /(?:[(,=:] ?|async )$/.test(lead);
  if (/ :?= $/.test(link)) return /^(?:;\r?\n|;$| (?:\?\?|\|\||&&) )/.test(after) && /^[\w$.?[\]()]+$/.test(value);
  // Minified code.
  if (!/^["']?\]?[:=]$/.test(link)) return false;
  if (link.endsWith(":") && /[,{]["']?$/.test(lead) && /^[\w$]{1,3}(?:$|[,}])/.test(value)) return true;
  return (
    /(?:[,;:={([)}#]|&&|\|\||[\w)]\?|\b(?:return|else) )$/.test(lead) &&
    ((lead + value).match(SIGN_OF_CODE)?.length ?? 0) >= 2
  );
}

/** An unquoted word is a variable in code, and a password in a config file or a log. */
function isVariable({ lead, name, link, value, after }: Assignment, isPassword: boolean): boolean {
  if (!IDENTIFIER.test(value) || (value.length > 5 && !isWordy(value))) return false;
  if (name.toLowerCase().endsWith(value.toLowerCase())) return true;
  if (/[ \t]:?=/.test(link) && (lead !== "" || name.includes("."))) return true;
  if (link !== "=") return CODE_FOLLOWS.test(after) || (!isPassword && /[a-z](?:Token|Key|Credentials?)$/.test(value));
  return CODE_FOLLOWS.test(after) && !lead.endsWith(";") && /^(?:pass|pw)|[a-z]{2}(?:_|[A-Z][a-z])/.test(value);
}

/** As in "cannot read secret: permission denied" and "password: The one to log in with". */
const isProse = ({ lead, link, value, after }: Assignment): boolean =>
  link.includes(":") &&
  /^ (?:[a-z]+\b(?![:=])|\d)/.test(after) &&
  (/\w|\/\/|[#*] $/.test(lead) ? /^[A-Za-z][a-z]*$/ : /^(?:[A-Z][a-z]*|the|an?|your)$/).test(value) &&
  isWordy(value);

/** As in "rejects an expired token: TypeError: …", where a test's name ends like a secret's. */
const namesAnError = ({ link, value, after }: Assignment): boolean =>
  link === ": " &&
  /^ \S/.test(after) &&
  /^(?:[a-z]+\.)*[A-Z][A-Za-z]+(?:Error|Exception):$/.test(value) &&
  isWordy(value);

function isCode(assignment: Assignment, isPassword: boolean): boolean {
  const { value } = assignment;
  if (looksRandom(value)) return false;
  if (isInProgram(assignment) || /^![01](?:$|[,;)}])/.test(value)) return true;
  if (isEnvStyle(assignment)) return LOOKUP.test(value) && isExpression(value);
  if (TYPE.test(value) && isWordy(value)) return true;
  return isExpression(value) || isVariable(assignment, isPassword) || isProse(assignment) || namesAnError(assignment);
}

/** Letters of any script, whether the text was decoded or is one char a byte, and the punctuation of a sentence. */
const WRITING = /^[A-Za-z\x80-\uffff][A-Za-z\x80-\uffff ,'-]*(?: \d{1,2} [A-Za-z\x80-\uffff ,'-]+)?[.?!:]{0,3}$/;
const SENTENCE = /^[^a-z].* (?:[^A-Z]|.*[.?!:]$)|^[^A-Za-z]+$/;
/** Long words only, where a sentence has short ones too. */
const PASSPHRASE = /^[A-Za-z]{4,}(?: [a-z]{4,}){3,}$/;
const NAMES_A_FIELD =
  /^(?:Password|Secret|Token|Passwor[td]|Kennwort|Wachtwoord|Contrase\W+a|Senha|Parola|Has\W+o|Heslo|L\W+senord|Salasana|Adgangskode|Passord):?$/;
const NAMES_A_MESSAGE =
  /(?:forgot|reset|change|confirm|repeat|show|hide|enter|invalid|wrong|incorrect|missing|weak|label|error|hint)\w*(?:password|secret|token|key)$/i;

/** The words of an interface, in any language. */
const isLabel = ({ name, value }: Assignment): boolean =>
  WRITING.test(value) &&
  ((SENTENCE.test(value) && !PASSPHRASE.test(value)) ||
    NAMES_A_FIELD.test(value) ||
    / password|password /i.test(value) ||
    (NAMES_A_MESSAGE.test(name) && (/[ \x80-\uffff]/.test(value) || isWordy(value))));

/** A constant that spells its own name, as `AccessToken = "access_token"` does, or a header's. */
function echoesName({ name, value }: Assignment): boolean {
  const [called = "", said = ""] = [name, value].map((text) => text.replace(/[_.: -]/g, "").toLowerCase());
  if (/^X-[A-Za-z-]+$/i.test(value) && isWordy(value)) return true;
  return said.length > 4 && (called.endsWith(said) || (called.length > 10 && said.endsWith(called)));
}

/** With a doubtful name or link, only the value's own look can make it a secret. */
function looksSecret({ name, link, value, after }: Assignment, isPassword: boolean): boolean {
  if (/auth$/i.test(name) && isBasicCredential(value)) return true;
  const isShortName = /^(?:pass|pwd?|Pwd)$/.test(name) && /[:=]/.test(link);
  const endsLine = isPassword && /^[ \t]+$/.test(link) && /^(?:\r?\n|$)/.test(after);
  if ((isShortName || endsLine) && /^(?![/~.]|[A-Z]:\\)(?=.*[A-Za-z])[^ ]{6,}$/.test(value))
    return !isWordy(value) && !isPlaceholder(value);
  const isHash = COMMIT_OR_UUID.test(value) || (/^[0-9a-f]+$/.test(value) && !/_KEY$|secret|token|api/i.test(name));
  return /^[\w+/=%.-]+$/.test(value) && !isHash && looksRandom(value) && !/public/i.test(name);
}

/** Whether a value is a secret, and not code, a placeholder or prose. */
export function isSecret(assignment: Assignment): boolean {
  const { lead, name, link, value, isQuoted } = assignment;
  const meaning = meaningOf(name, lead);
  if (meaning === "harmless") return false;
  const isPassword = meaning === "password" && !/^\d{1,3}$/.test(value);
  const isSpelledOut =
    (name.startsWith("-") && !/^--?[a-z-]+$/.test(value)) ||
    /^(?:requirepass|masterauth|rootpw|bindpw)$/.test(name) ||
    (isPassword &&
      /^[A-Z_]+$/.test(name) &&
      (isQuoted ? !link.includes(",") || /\(["']$/.test(lead) : /^(?:ENV|setx?) $/.test(lead))) ||
    (/ (?:set|put|add) (?:--?\w+ )?$/.test(lead) && /[_.]/.test(name));
  if (!(isPassword || meaning === "token") || (/^[\s,"']+$/.test(link) && !isSpelledOut))
    return looksSecret(assignment, isPassword) && (isQuoted || !isCode(assignment, false));

  if (isPlaceholder(value) || KEYWORD.test(value) || OTHER_THING.test(value)) return false;
  if (!isQuoted && isCode(assignment, isPassword)) return false;
  if (!isEnvStyle(assignment) && (isLabel(assignment) || (isQuoted && echoesName(assignment)))) return false;

  // "The password is wrong" states no password.
  if (/^ (?:for|is|was|set)/i.test(link) && !isQuoted)
    return value.length >= 6 && /[\d!@#$%^&*+=]|[a-z][A-Z]/.test(value);
  if (isPassword) return value.length >= 3;
  const isWord = /^[A-Za-z]{1,15}$/.test(value) && isWordy(value) && !isEnvStyle(assignment);
  return value.length >= 6 && !isWord && !/^\d{1,9}$/.test(value) && !value.includes(" ");
}
