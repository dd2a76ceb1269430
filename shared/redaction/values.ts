/** A value is judged by its start, so that a line of a thousand names is not read a thousand times. */
const patternsUpTo = (length: number) => ({
  // A quote that is doubled, or that a word follows at once, is part of the value.
  quoted: new RegExp(
    String.raw`(?:[bfru[@](?=["']))?("""|'''|\\?["'\x60])((?:(?!\1)(?:\\.|[^\\\r\n])|\1(?:\\\1\1|"'"'|\1|(?=\w))){0,${length}})\1(?![\w"'])`,
    "y",
  ),
  bare: new RegExp(String.raw`[^ \t\r\n]{1,${length}}`, "y"),
});
export const [START, WHOLE] = [patternsUpTo(160), patternsUpTo(32_768)];

export interface Value {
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
    /(?<=^[\w$.?]{3,}[([])["'`]/,
    /<\/[\w:.-]+>|\]\]>/,
    /["'`]/.test(lead) && /\\*["'`](?![\w@#$%^&*!=(-])/,
    /["'`]|\\n/.test(lead) && /\\+[nr]/,
    /[?&]$/.test(lead) && /&(?:amp;)?(?:[a-z]{3}[\w.-]*|[a-z]+_\w+|X-[\w-]+|id)=/,
    /; ?$|["']$/.test(lead) && /;(?:[A-Z][A-Za-z]{2,}|[a-z]{3}\w*)(?:=|$)/,
  ];
  return Math.min(run.length, ...ends.map((end) => (end ? run.search(end) : -1)).filter((at) => at >= 0));
}

/** Reads the value at `at`. `lead` is what stands before its name on the line. */
export function valueAt(text: string, at: number, lead: string, patterns: typeof START): Value {
  patterns.quoted.lastIndex = patterns.bare.lastIndex = at;
  const [literal, quote = "", quoted = ""] = patterns.quoted.exec(text) ?? [];
  if (literal) {
    const next = at + literal.length;
    return { start: next - quote.length - quoted.length, value: quoted, isQuoted: true, next };
  }

  const whole = patterns.bare.exec(text)?.[0] ?? "";
  // The quote of a value that is long, cut off or runs over lines.
  const run = whole.replace(/^\\?["'`]/, "");
  const start = at + whole.length - run.length;
  let end = endOf(run, lead, /["'] ?: ?$/.test(text.slice(Math.max(0, at - 4), at)) && run === whole);
  const trailing = /[([{]/.test(lead) ? ",;.:)]}" : /\w/.test(lead) ? ",;." : ",;";
  while (end > 0 && trailing.includes(run[end - 1]!)) end--;
  return { start, value: run.slice(0, end), isQuoted: false, next: start + end };
}
