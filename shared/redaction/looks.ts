/** The pairs of letters that make up 99% of the words in source code. Less than half of all pairs are among them. */
const COMMON_PAIR =
  /a[bcdfgiklmnprstuvwxy]|b[aeijlorsuy]|c[acehiklorstuy]|d[adeiloprsuy]|e[^hz]|f[aefilortuy]|g[aeghilnorsu]|h[aeiortuy]|i[^hijquwy]|j[es]|k[eins]|l[abdeilostuvy]|m[abeimopsu]|n[acdefgiklnopstuvy]|o[^hjqxyz]|p[adeiloprstuy]|qu|r[^bhjpqxz]|s[acefhiklmopstuwy]|t[acehiloprstuwy]|u[abcdefgilmnprst]|v[aeio]|w[aehinors]|x[aceipt]|y[ilmnopst]|z[ae]/y;
const SHORT_WORD = /^(?:as|at|by|db|id|in|is|my|of|on|or|pw|to|aws|cfg|ctx|jwt|pwd|8|16|32|64|256)$/;

function oddities(part: string): number {
  const words = part.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g)!;
  if (/^(?:[a-z]{1,3}|[01])$/.test(part)) return 0;
  let count = 0;
  for (const word of words.map((each) => each.toLowerCase())) {
    if (SHORT_WORD.test(word)) continue;
    if (word.length <= 2 || /\d/.test(word)) count += Math.ceil(word.length / 2);
    else
      for (let at = 0; at < word.length - 1; at++) {
        COMMON_PAIR.lastIndex = at;
        if (!COMMON_PAIR.test(word)) count++;
      }
  }
  return count;
}

/** Whether the letters and digits of a text are words, as those of names are and those of a random password are not. */
export function isWordy(text: string): boolean {
  const parts = text.match(/[A-Za-z0-9]+/g) ?? [];
  return parts.reduce((budget, part) => budget + part.length - 7 * oddities(part), 0) >= 0;
}

/** Whether a long run has digits scattered among its letters, as generated keys do and names do not. */
export const looksRandom = (value: string): boolean =>
  (value.match(/[A-Za-z0-9+/]{16,}/g) ?? []).some(
    (run) => /\d[A-Za-z]+\d+[A-Za-z]+\d/.test(run) && !/[a-z]{3}\/[a-z]{3}/.test(run),
  );

/** What no language writes: a word straight after a bracket closes, a stray sign, or operators in a heap. */
const MISFIT = /[)\]}][\w$]|\w\{\w|[\w)][@#$!~][\w]|[\w)][@^]|[(.[][=%^?]|[=+*%&|<-][)\]}%^]|[^\w$)\]}?!.>*]\.(?!\.)/;
const CLOSER: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

function bracketsMatch(value: string): boolean {
  const open: string[] = [];
  for (const char of value.match(/[()[\]{}]/g) ?? []) {
    if (char in CLOSER) open.push(CLOSER[char]!);
    else if ((open.pop() ?? char) !== char) return false;
  }
  return true;
}

/** A call, an index, a generic, a member, a choice, a reference, a name among others, or the start of a literal. */
const EXPRESSION =
  /^(?:[!&*$@:>=~+-]{1,2}[A-Za-z_][\w$]*(?:$|[.([?,;)])|[[({<]|\/[*^\\[(]|[A-Za-z_$][\w$]*(?:[([]|<(?:$|[A-Za-z[({])|(?:[?!]?\.#?|::|->)[A-Za-z_$([]|(?:\|\||&&|\?\?|[=!]==?|=>)|[,;)][\w$.]+[=:(]))/;

/** Chance spells none of these, so the names around them may be as odd as they like. */
const TELLING_WORD = /password|secret|token|credential|api_?key|string|optional|object|this\./i;

export const isExpression = (value: string): boolean =>
  EXPRESSION.test(value) && !MISFIT.test(value) && bracketsMatch(value) && (TELLING_WORD.test(value) || isWordy(value));

/** Always a stand-in: a template's field, a format's field, a mask or a marker. */
const BLANK =
  /^(?:\$\{\{|\{\{(?:[ .-]|$)|\$\{?\d\}?$|%[sv]$|\{\d?\}$|[*•.xX]+$|\*{3}|\.{3}|[\w-]{1,16}\.{3}$|[Yy]our[_-][a-z_-]+$|\W*\[REDACTED|<%=?(?: |$))/;
/** A stand-in if it is made of words: a variable, a command's output, or a word in brackets. */
const REFERENCE = /^(?:\$[{(]|#\{|\{\{|%\(|\$(?:env:)?[A-Za-z_]+$|%\w+%$|<[\w .:-]+>?$|\{[\w.]+\}$|\[[A-Za-z_ -]+\]$)/;
const VARIABLE = /^\$(?:\{[A-Z_][A-Z\d_]*(?:\}|:?[-?])|[A-Z_][A-Z\d_]*$|\{[a-z_][\w.]*\}$)/;

export const isPlaceholder = (value: string): boolean =>
  BLANK.test(value) || VARIABLE.test(value) || (REFERENCE.test(value) && isWordy(value));

/** What base64 stands for, as far as its start tells. */
export const base64Start = (value: string): string => atob(/^(?:[A-Za-z0-9+/]{4}){0,32}/.exec(value)![0]);

/** `user:password` in base64, as HTTP, npm and Docker keep it. */
export const isBasicCredential = (value: string): boolean => /^[\w.@$+-]{2,}:[ -~]+$/.test(base64Start(value));
