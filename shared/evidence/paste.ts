const FENCE = /^\s*(?:```|~~~)/;
/** Stack frames, log levels, shell prompts, times, positions in files, and the punctuation of code and data. */
const MACHINE_MADE =
  /^\s*(?:at |File "|Traceback|\$ |[[{}<+|]|=>|\w+(?:Error|Exception)\b|(?:npm |pnpm )?(?:error|Error|ERR|ERROR|WARN|INFO|DEBUG|FAIL|FAILED|fatal|panic)[:![ ])|\d\d:\d\d:\d\d|\.\w{1,4}[:(]\d+|[;{}]\s*$|^(?: {4}|\t)(?!\s*[-*\d])|[=_-]{5}/;

/**
 * Parts the user's own words from the output and code that they pasted.
 *
 * @example splitPaste("why?\nError: no such table") // { words: "why?", pasted: "Error: no such table" }
 */
export function splitPaste(prompt: string): { words: string; pasted: string } {
  const lines = prompt.split(/\r?\n/);
  let isFenced = false;
  const inFence = lines.map((line) => {
    if (FENCE.test(line)) isFenced = !isFenced;
    return isFenced || FENCE.test(line);
  });
  const isPasted = lines.map((line, at) => !inFence[at] && lines.length > 1 && MACHINE_MADE.test(line));
  // Much of a log reads like prose. People part their own words from it by a blank line, or put them first.
  for (let start = 1, end = 1; start < lines.length; start = ++end) {
    while (lines[end]?.trim() && !inFence[end]) end++;
    const paragraph = isPasted.slice(start, end);
    if (paragraph.filter(Boolean).length * 4 >= paragraph.length) isPasted.fill(true, start, end);
  }
  const joined = (wanted: boolean) => lines.filter((_, at) => (isPasted[at] || inFence[at]) === wanted).join("\n");
  return { words: joined(false), pasted: joined(true) };
}
