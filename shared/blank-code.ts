const FENCE = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(?:(`{3,})[^`]*|(~{3,}).*)$/s;

const blank = (text: string): string => " ".repeat(text.length);

function blankFences(text: string): string {
  let open: string | undefined;
  const lines = text.split("\n").map((line) => {
    const [, backticks, tildes] = FENCE.exec(line) ?? [];
    const fence = backticks ?? tildes;
    const isCode = open !== undefined || fence !== undefined;
    if (open === undefined) open = fence;
    else if (fence?.startsWith(open) && line.trimEnd().endsWith(fence)) open = undefined;
    return isCode ? blank(line) : line;
  });
  return lines.join("\n");
}

/** A span runs from some backticks to the next run of as many. One pass backwards finds each partner. */
function blankSpans(paragraph: string): string {
  // Odd positions hold the runs of backticks.
  const pieces = paragraph.split(/(`+)/);
  const partners = new Map<number, number>();
  const nextRun = new Map<string, number>();
  for (let at = pieces.length - 2; at > 0; at -= 2) {
    partners.set(at, nextRun.get(pieces[at]!) ?? -1);
    nextRun.set(pieces[at]!, at);
  }
  let spanEnd = -1;
  const kept = pieces.map((piece, at) => {
    if (at > spanEnd) spanEnd = partners.get(at) ?? -1;
    return at <= spanEnd ? blank(piece) : piece;
  });
  return kept.join("");
}

const INDENTED = /^(?: {4}|\t)(?=.*\S)(?![ \t]*(?:[-*+]|\d+[.)]) )/;
const LIST_ITEM = /^ {0,3}(?:[-*+]|\d+[.)]) /m;

/** As in Markdown, an indented paragraph is code unless it goes on with a list. Odd positions hold the gaps. */
const blankParagraph = (paragraph: string, at: number, all: string[]): string =>
  at > 1 && INDENTED.test(paragraph) && !LIST_ITEM.test(all[at - 2]!) ? blank(paragraph) : blankSpans(paragraph);

/** The text with its code blocks and spans turned to spaces, so that every offset still holds. */
export const blankCode = (text: string): string =>
  blankFences(text)
    .split(/(\n[ \t\r]*\n)/)
    .map(blankParagraph)
    .join("");
