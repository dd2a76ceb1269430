import { isWordy } from "./looks.ts";

/** A value is judged by its start, so that a line of a thousand names is not read a thousand times. */
export const LENGTHS = { judged: 160, masked: 32_768 };

const quotedUpTo = (length: number, innerQuote: string): RegExp =>
  new RegExp(
    String.raw`(?:[bfru[@](?=["']))?("""|'''|\\?["'\x60])((?:(?!\1)(?:\\.|[^\\\r\n])${innerQuote}){0,${length}})\1(?![\w"'])`,
    "y",
  );
const QUOTED = {
  // A quote that is escaped as a shell or YAML does it, or that a word follows at once, is part of the value.
  short: quotedUpTo(LENGTHS.judged, String.raw`|\1(?:\\\1\1|"'"'|\1|(?=\w))`),
  long: quotedUpTo(LENGTHS.masked, ""),
};
const BARE = /^[^ \t\r\n]*/;

interface Value {
  start: number;
  value: string;
  isQuoted: boolean;
  /** Where the text goes on, past a closing quote. */
  next: number;
}

/** What ends a value that has no quotes of its own depends on what it stands in. */
function endOf(run: string, lead: string, isField: boolean): number {
  const ends = [
    isField && /[,}\]]/,
    // An argument in code, a tag's end, or the string that holds the whole assignment.
    isWordy(run.slice(0, LENGTHS.judged).split(/[([]/, 1)[0]!) && /(?<=^[\w$.?]{3,}[([])["'`]/,
    /<\/[\w:.-]+>|\]\]>/,
    /["'`]/.test(lead) && /\\*["'`](?![\w@#$%^&*!=(-])/,
    /["'`]|\\n/.test(lead) && /\\+[nr]/,
    /[?&]$/.test(lead) && /&(?:amp;)?(?:[a-z]{3}[\w.-]*|[a-z]+_\w+|X-[\w-]+|id)=/,
    /; ?$|["']$/.test(lead) && /;(?:[A-Z][A-Za-z]{2,}|[a-z]{3}\w*)(?:=|$)/,
  ];
  return Math.min(run.length, ...ends.map((end) => (end ? run.search(end) : -1)).filter((at) => at >= 0));
}

function quotedAt(text: string, at: number, pattern: RegExp): Value | undefined {
  pattern.lastIndex = at;
  const [literal, quote = "", value = ""] = pattern.exec(text) ?? [];
  if (!literal) return undefined;
  const next = at + literal.length;
  return { start: next - quote.length - value.length, value, isQuoted: true, next };
}

function bareAt(text: string, at: number, lead: string, length: number): Value {
  const whole = BARE.exec(text.slice(at, at + length))![0];
  // The quote of a value that is long, cut off or runs over lines.
  const run = whole.replace(/^\\?["'`]/, "");
  const start = at + whole.length - run.length;
  let end = endOf(run, lead, /["'] ?: ?$/.test(text.slice(Math.max(0, at - 4), at)) && run === whole);
  const trailing = /[([{]/.test(lead) ? ",;.:)]}" : /\w/.test(lead) ? ",;." : ",;";
  while (end > 0 && trailing.includes(run[end - 1]!)) end--;
  return { start, value: run.slice(0, end), isQuoted: false, next: start + end };
}

/** The value at `at`, or the start of a long one without quotes. `lead` is what stands before its name on the line. */
export const valueAt = (text: string, at: number, lead: string): Value =>
  quotedAt(text, at, QUOTED.short) ?? quotedAt(text, at, QUOTED.long) ?? bareAt(text, at, lead, LENGTHS.judged);

/** All of the value that `valueAt` gave. */
export const wholeValue = (text: string, at: number, lead: string, known: Value): Value =>
  known.isQuoted || known.value.length < LENGTHS.judged / 2 ? known : bareAt(text, at, lead, LENGTHS.masked);
